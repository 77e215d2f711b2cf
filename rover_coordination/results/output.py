"""The folder that a command writes to: it has one writer, and keeps old results until new are whole."""

import itertools
import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from rover_coordination.errors import InputError
from rover_coordination.results.swap import WORK, settle, swap
from rover_coordination.version import describe

UNFINISHED = "rovers-unfinished"  # in a folder with results: those that are to replace them
MADE_BY = "version.txt"  # in every folder
# A file of each kind of folder.
MARKS = (
    *("scenario.yaml", "scores.csv", "checkpoint.npz", "sweep.yaml", "report.md"),
    *("team.npz", "behaviours.npz", f"{UNFINISHED}/scenario.yaml"),
)


class Output:
    """A folder, held until `close` or the end of this process.

    `names` are the files that will be written, and `stale` others that belong to the old results.
    `resumed` is where an earlier process left this same run. `joining` is for a child of the holder.
    """

    def __init__(
        self,
        out: Path | None,
        overwrite: bool,
        names: Collection[str],
        stale: Collection[str] = (),
        resumed: Path | None = None,
        joining: bool = False,
    ) -> None:
        try:
            self.path = out or _new_folder()
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {error.filename}: {error.strerror}") from None
        self._stale, self._lock = [*names, *stale], os.open(self.path, os.O_RDONLY)
        try:
            self._hold(joining)
            settle(self.path)
            self.current = resumed or self._make_room(overwrite, names)
        except BaseException:
            self.close()
            raise

    def _hold(self, joining: bool) -> None:
        import fcntl  # here, so that runs without a folder also work where it is missing

        try:
            for kind in [fcntl.LOCK_EX] * (not joining) + [fcntl.LOCK_SH]:
                fcntl.flock(self._lock, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is writing to {self.path}; choose another out") from None
        except OSError:
            pass  # this file system has no locks

    def _make_room(self, overwrite: bool, names: Collection[str]) -> Path:
        found = next(
            (name for name in (*names, *MARKS, MADE_BY) if (self.path / name).exists()), None
        )
        if found and not overwrite:
            raise InputError(
                f"{self.path} already holds results ({found}); choose another out, or add overwrite:=true"
            )
        shutil.rmtree(self.path / UNFINISHED, ignore_errors=True)
        if not found:
            return self.path
        (self.path / UNFINISHED).mkdir()
        return self.path / UNFINISHED

    @property
    def replacing(self) -> bool:
        """Whether old results still stand, while the new ones are saved beside them."""
        return self.current != self.path

    @contextmanager
    def saving(self) -> Iterator[Path]:
        """Gives an empty folder, whose files then join this run's results all at once."""
        settle(self.current)
        draft = self.current / WORK / "new"
        draft.mkdir(parents=True)
        try:
            yield draft
            (draft / MADE_BY).write_text(f"{describe()}\n")
            swap(self.current, draft)
        finally:
            settle(self.current)

    @contextmanager
    def finishing(self) -> Iterator[Path]:
        """The last `saving`."""
        with self.saving() as draft:
            yield draft
        self.finish()

    def finish(self) -> None:
        """Put what has been saved in the place of the old results."""
        if self.replacing:
            settle(self.current)
            swap(self.path, self.current, self._stale)
            self.current = self.path

    def close(self) -> None:
        os.close(self._lock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            (self.path / UNFINISHED).rmdir()  # if nothing was saved there
        self.close()


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", stamp if number == 1 else f"{stamp}-{number}").absolute()
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder
