"""Atomic writes, and versioned archives of arrays."""

import codecs
import csv
import math
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.settings.scenario import FORMAT

LARGEST_ARCHIVE = 2_000_000_000


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_table(path: Path, columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with replacing(path) as file:
        write_rows(file, chain([columns], rows))


def write_rows(file: IO[bytes], rows: Iterable[Iterable[Any]]) -> None:
    table = csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n")
    table.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """NaN is left empty, and text that a spreadsheet would run as a formula is marked as text."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.10g}"
    if isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+$)", value):
        return f"'{value}"
    return value


def write_arrays(path: Path, **arrays: Any) -> None:
    with replacing(path) as file:
        np.savez(file, format=FORMAT, **arrays)


def read_arrays(path: Path, *required: str) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as listing:
            if sum(item.file_size for item in listing.infolist()) > LARGEST_ARCHIVE:
                raise ValueError("too large")
            if listing.testzip():
                raise ValueError("a checksum is wrong")
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: archive[name] for name in {"format", *required, *archive.files}}
        newer = int(arrays.pop("format")) > FORMAT
    except Exception as error:  # zipfile and NumPy have a dozen kinds for a damaged file
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        raise InputError(f"{path} is damaged: {error}") from None
    if newer:
        raise InputError(f"{path} is from a newer rover_coordination")
    return arrays
