"""The arena, and POIs at given places. Both are in metres in the map frame."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from rover_coordination.errors import InputError
from rover_coordination.settings import values
from rover_coordination.settings.table import read_rows
from rover_coordination.settings.values import COORDINATE, PATH, Kind, number

MOST_POIS = 100_000
VALUE, DEFAULT_VALUE = number(1e-6, 1e6), 4.0
RULES = {"coupling": values.whole(1, 20), "radius": number(1e-3, 1e6)}  # that a POI may have
type Place = tuple[float, float, float]  # x, y, value


class Arena(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def centred(cls, width: float, height: float) -> Self:
        return cls(-width / 2, -height / 2, width / 2, height / 2)

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def clearance(self, x: float, y: float) -> float:
        """The distance to the nearest wall, which is negative outside."""
        return min(x - self.left, self.right - x, y - self.bottom, self.top - y)


def _arena(name: str, value: Any) -> Arena | None:
    if value is None or isinstance(value, Arena):
        return value
    if isinstance(value, Mapping):
        spans = values.entries("arena field", value, "xy", "xy")
        x, y = (
            sorted(values.numbers(f"arena {axis}", spans[axis], COORDINATE, 2, 2)) for axis in "xy"
        )
        arena = Arena(x[0], y[0], x[1], y[1])
    elif isinstance(value, str) and value.strip().lower() == "auto":
        return None
    elif isinstance(value, str) and re.fullmatch(r"\s*\d+,\d+\s*", value):
        raise InputError(f"arena {value} is ambiguous; write a size as 4x3 or 4.5")
    else:
        if isinstance(value, str):
            value = re.sub(r"[xX\N{MULTIPLICATION SIGN}]|(?<=\d)\s?m(?![a-wyz])", " ", value)
        sides = values.numbers(name, value, number(0.1, 1e5), 1, 2)
        arena = Arena.centred(sides[0], sides[-1])
    if min(arena.size) < 0.1:
        raise InputError("the arena must be at least 0.1 m each way")
    return arena


def _place(given: Any) -> tuple[float, ...]:
    """A `Place`, and then a coupling and a radius if it has either, with 0 for the other."""
    rules = {}
    if isinstance(given, Mapping):
        fields = values.entries("POI field", given, ("x", "y", "value", *RULES), "xy")
        given = [fields["x"], fields["y"], fields.get("value", DEFAULT_VALUE)]
        rules = {
            name: kind.parse(f"a POI's {name}", fields[name])
            for name, kind in RULES.items()
            if fields.get(name, "") != ""
        }
    x, y, value = (
        *values.numbers("a POI's x, y or value", given, COORDINATE, 2, 3),
        DEFAULT_VALUE,
    )[:3]
    return x, y, VALUE.parse("a POI's value", value), *(rules.get(n, 0) for n in RULES if rules)


def plain_place(
    place: tuple[float, ...], rules: tuple[float, ...]
) -> list[float] | dict[str, float]:
    own = {name: rule for name, rule in zip(RULES, rules, strict=False) if rule}
    return dict(zip(("x", "y", "value"), place, strict=True)) | own if own else list(place)


def _read_csv(path: Path) -> list[tuple[float, ...]]:
    places = []
    for line, cells in read_rows(path, MOST_POIS + 1):
        try:
            places.append(_place(cells))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return places


_COUNT = values.or_auto(values.whole(1, MOST_POIS))


def _pois(name: str, value: Any) -> int | tuple[tuple[float, ...], ...] | None:
    typed = str(value).strip().lower() if isinstance(value, str | Path) else ""
    if typed.endswith((".csv", ".tsv", ".txt")):
        places = _read_csv(PATH.parse(name, value))
    elif isinstance(value, list | tuple) or getattr(value, "shape", None):
        places = [_place(each) for each in values.items(name, value)[: MOST_POIS + 1]]
    else:
        return _COUNT.parse(name, value)
    if not 1 <= len(places) <= MOST_POIS:
        raise InputError(f"{name} must list from 1 to {MOST_POIS:,} POIs")
    return tuple(places)


ARENA = Kind(
    _arena,
    "a size such as 4x3, centred on the origin; {x: [from, to], y: [from, to]} in a file; or auto",
    lambda arena: {"x": [arena.left, arena.right], "y": [arena.bottom, arena.top]},
)
POIS = Kind(
    _pois,
    f"{_COUNT.valid}; a CSV file or a list of x, y and value (episodic: also coupling and radius)",
)
