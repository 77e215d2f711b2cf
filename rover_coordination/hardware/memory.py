"""What nodes keep on their own computer, to survive a restart."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.results.files import read_arrays, write_arrays


def memory_path(namespace: str, name: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    folder = home / "rover_coordination" / f"domain_{domain}" / namespace
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{name}.npz"


def _arrays(state: Any, prefix: str = "learner") -> Iterator[tuple[str, np.ndarray]]:
    """The arrays among an object's attributes, and among those of named tuples in it."""
    fields = state._asdict() if isinstance(state, tuple) else vars(state)  # type: ignore[attr-defined]
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            yield f"{prefix}.{name}", value
        elif hasattr(value, "_asdict"):
            yield from _arrays(value, f"{prefix}.{name}")


def save_learner(path: Path, run: str, learner: Any) -> None:
    write_arrays(path, run=run, **dict(_arrays(learner)))


def restore_learner(path: Path, run: str, learner: Any) -> bool:
    """Returns whether there was a checkpoint of this run."""
    if not path.exists():
        return False
    own = dict(_arrays(learner))
    saved = read_arrays(path, "run")
    if str(saved["run"]) != run:
        return False
    if any(name not in saved or saved[name].shape != array.shape for name, array in own.items()):
        raise InputError(f"{path} does not fit this learner")
    for name, array in own.items():
        array[...] = saved[name]
    return True
