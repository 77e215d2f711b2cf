"""What a guard keeps on its own computer, to survive a restart."""

import os
from functools import partial
from pathlib import Path

from rover_coordination.background import Background
from rover_coordination.errors import InputError
from rover_coordination.results.files import read_arrays, write_arrays
from rover_coordination.safety.guard import Memory, new_latch


def memory_path(namespace: str, name: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    folder = home / "rover_coordination" / f"domain_{domain}" / namespace
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{name}.npz"


def recall(path: Path) -> Memory:
    if not path.exists():
        return Memory()
    try:
        saved = read_arrays(path, "latch", "trouble", "run", "frame")
    except InputError:
        return Memory(latch=new_latch())  # it may have held an e-stop
    frame, drift = tuple(saved["frame"].tolist()), tuple(map(complex, saved.get("drift", ())))
    return Memory(int(saved["latch"]), str(saved["trouble"]), str(saved["run"]), frame, drift)


class MemoryFile:
    def __init__(self, path: Path) -> None:
        self._path, self._writer, self.saved = path, Background(), recall(path)

    def keep(self, memory: Memory, last: bool = False) -> OSError | None:
        """Call this often; it waits only the `last` time. Returns the error of an earlier write."""
        due = memory != self.saved and (last or self._writer.idle)
        error = self._writer.start(partial(self._write, memory)) if due else None
        if last:
            self._writer.close()
        return error

    def _write(self, memory: Memory) -> None:
        write_arrays(self._path, **memory._asdict())
        self.saved = memory
