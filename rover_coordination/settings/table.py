"""Reads a table of POIs, as spreadsheets and scripts save it."""

import csv
import math
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rover_coordination.errors import InputError
from rover_coordination.settings.files import read_text

UNHEADED = ("x", "y", "value")
COLUMNS = (*UNHEADED, "coupling", "radius")
# Columns of numbers that are surely not a POI's value under another name.
LABELS = ("", "id", "no", "nr", "number", "index", "name", "label", "poi")
ASIDE = (*LABELS, "z", "yaw", "theta", "heading")
TOTALS = ("total", "totals", "subtotal", "grand_total", "sum", "mean", "average")
DELIMITERS = ";\t,| "  # the likeliest first, for a line that has several
MOST_TITLE_LINES = 100
METRES = ("", "-", "m", "metres", "meters")
GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
SETTING_NAMES: set[str] = set()  # `Scenario` fills this in
type Rows = list[tuple[int, list[str]]]  # each with its line number


def read_rows(path: Path, most: int) -> list[tuple[int, dict[str, str]]]:
    """Each line's number, with its cells by the header, or else as x, y and perhaps value."""
    lines = [line.strip(" ") for line in read_text(path).splitlines(keepends=True)]
    try:
        start, delimiter, header = _layout(lines)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        found = ((start + reader.line_num, [cell.strip() for cell in row]) for row in reader)
        rows = list(islice((each for each in found if _holds_data(each[1], header)), most))
        names = _names(header, rows) if header else list(UNHEADED)
        wanted = {name: names.index(name) for name in COLUMNS if name in names}
        needed = [wanted[name] for name in UNHEADED if name in wanted]
        units = [_cell(row, wanted[axis]).strip("[()]") for _, row in rows[:1] for axis in "xy"]
        if header and set(units) <= set(METRES[1:]):
            del rows[:1]
        for line, row in rows:
            if any(row[len(names) :]) or (header and len(row) <= max(needed)):
                raise InputError(f"line {line}: expected {len(names)} cells")
        _use_decimal_points(rows, list(wanted.values()), delimiter)
        return [
            (line, {name: row[n] for name, n in wanted.items() if n < len(row)})
            for line, row in _without_total(rows, needed)
        ]
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, {error}") from None


def _layout(lines: list[str]) -> tuple[int, str, list[str]]:
    """Where the rows begin, their delimiter, and the header if there is one."""
    sniffer, layout = csv.Sniffer(), (0, "", list[str]())
    sniffer.preferred = list(DELIMITERS)
    for number, line in enumerate(lines[:MOST_TITLE_LINES], 1):
        text = line.lstrip("# ").rstrip("\r\n")  # NumPy writes its header as a comment
        with suppress(csv.Error):
            delimiter = sniffer.sniff(text[:1000].replace('"', ""), DELIMITERS).delimiter
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            names = {_name(cell)[0] for cell in cells}
            prose = delimiter == " " and not names & {"value"} and names - {*COLUMNS, *ASIDE}
            if {"x", "y"} <= names and not (prose and line.startswith("#")):
                layout = number, delimiter, cells  # unless it is a title, and the header follows
            elif layout[2] and _has_numbers(cells):
                break
            elif not layout[1] and not line.startswith("#"):
                layout = 0, delimiter, []
    return layout[0], layout[1] or ",", layout[2]


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _has_numbers(cells: list[str]) -> bool:
    return sum(_number(cell) is not None for cell in cells) >= 2


def _name(heading: str) -> tuple[str, str]:
    """`X [m]` is x, in m."""
    name, _, unit = heading.lower().replace("[", "(").partition("(")
    return "_".join(name.replace("-", " ").split()), unit.strip(" )]")


def _holds_data(row: list[str], header: list[str]) -> bool:
    comment = row and row[0].startswith("#") and not _has_numbers(row)
    return any(row) and not comment and row != header


def _names(header: list[str], rows: Rows) -> list[str]:
    names = [_name(heading)[0] for heading in header]
    for n, (name, unit) in enumerate(map(_name, header)):
        if name in COLUMNS and names.count(name) > 1:
            raise InputError(f"the column {name} is given twice")
        if name in ("x", "y", "radius") and unit not in METRES:
            raise InputError(f"the column {header[n]!r} must be in metres")
        if name in SETTING_NAMES and name not in COLUMNS:
            raise InputError(
                f"the column {name} is named like a setting, which cannot differ between POIs; "
                f"remove it, and give {name}:= for all"
            )
        if "value" not in names and name not in (*COLUMNS, *ASIDE):
            cells = [row[n] for _, row in rows if _cell(row, n)]
            if cells and all(_number(cell) is not None for cell in cells):
                raise InputError(
                    f"the column {header[n]!r} may be the POIs' values; name the columns x, y and "
                    "value, or remove it"
                )
    return names


def _use_decimal_points(rows: Rows, columns: list[int], delimiter: str) -> None:
    """1.234 and 1,234 are decimals only if the table's other numbers, or else its dialect, say so."""
    cells = [(line, row, n) for line, row in rows for n in columns if n < len(row)]
    sure = "".join(row[n] for _, row, n in cells if not GROUPED.fullmatch(row[n]))
    marks = set(sure) & set(".,") or {"," if delimiter == ";" else "."}
    for line, row, n in cells:
        if GROUPED.fullmatch(row[n]) and marks != {row[n][-4]}:
            raise InputError(
                f"line {line}: {row[n]} is ambiguous; write no thousands separator, or one decimal more"
            )
        if _number(row[n]) is not None:
            row[n] = row[n].replace(",", ".")


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return None


def _without_total(rows: Rows, columns: list[int]) -> Rows:
    """A last row that is called a total and adds up is left out. Either sign alone is ambiguous."""
    for line, row in rows:
        called = any(_name(cell.rstrip(":"))[0] in TOTALS for cell in row)
        adds_up = False
        if line == rows[-1][0] and any(cell and _number(cell) is None for cell in row):
            given = {n: total for n in columns if (total := _number(_cell(row, n))) is not None}
            sums = {n: sum(_number(_cell(each, n)) or 0 for _, each in rows[:-1]) for n in given}
            adds_up = bool(given) and all(math.isclose(given[n], sums[n]) for n in given)
        if called and adds_up:
            return rows[:-1]
        if called or (adds_up and len(rows) > 2 and len(columns) > 2):
            raise InputError(
                f"line {line}: the row {' '.join(row)[:60]!r} looks like a total; remove it, or if it "
                "is a POI, rename it and move it up"
            )
    return rows
