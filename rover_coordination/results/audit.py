"""coverage.csv and events.csv: what a run has covered, and what has happened to it."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rover_coordination.faults import KINDS, Event
from rover_coordination.results.files import write_rows, write_table

COVERAGE_FILE, EVENTS_FILE = "coverage.csv", "events.csv"
COVERAGE_COLUMNS = ("poi", "x", "y", "value", "observed", "longest_gap")
EVENT_COLUMNS = ("time", "step", "rover", "event", "detail")
PLANNED = "planned in the scenario"
MOST_BYTES, LONGEST_DETAIL = 200_000_000, 500
type Row = tuple[int, int | str, str, str]  # all but the time


def write_coverage(folder: Path, table: Any) -> None:
    write_table(folder / COVERAGE_FILE, COVERAGE_COLUMNS, map(tuple, table))


def rows_of(event: Event, cause: str) -> list[Row]:
    """One for each rover."""
    if event.kind in KINDS:
        name = "mend" if event.clear else "fault"
        return [(event.step, rover, name, f"{event.kind}; {cause}") for rover in event.rovers]
    what = "cleared" if event.clear else event.detail[:100]
    return [(event.step, "", event.kind, f"{what}; {cause}".removeprefix("; "))]


def write_planned(folder: Path, events: Iterable[Event]) -> None:
    """Those of an offline run, which has no time of day."""
    rows = (("", *row) for event in events for row in rows_of(event, PLANNED))
    write_table(folder / EVENTS_FILE, EVENT_COLUMNS, rows)


class EventLog:
    """Rows go to the disk at once, but on another thread, so that a slow disk delays no stop."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._path, self._warn = folder / EVENTS_FILE, warn
        self._thread, self._waiting = ThreadPoolExecutor(1), list[tuple[object, ...]]()

    def add(self, rows: Iterable[Row]) -> None:
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._waiting += [
            (time, step, rover, name, " ".join(detail.split())[:LONGEST_DETAIL])
            for step, rover, name, detail in rows
        ]
        self._thread.submit(self._write)

    def _write(self) -> None:
        """Rows that the disk refuses are tried again with the next."""
        if not (rows := self._waiting[:]):
            return
        try:
            with self._path.open("a+b") as file:
                if file.tell() > MOST_BYTES:
                    self._warn(f"{EVENTS_FILE} is full, at {MOST_BYTES // 10**6} MB")
                else:
                    _append(file, rows)
            del self._waiting[: len(rows)]
        except OSError as error:
            self._warn(f"cannot write {EVENTS_FILE}, and will try again: {error}")

    def close(self) -> None:
        self._thread.shutdown()


def _append(file: Any, rows: list[Any]) -> None:
    if not file.tell():
        rows = [EVENT_COLUMNS, *rows]
    elif os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":  # a power cut has left half a row
        file.write(b"\n")
    write_rows(file, rows)
    file.flush()
    os.fsync(file.fileno())
