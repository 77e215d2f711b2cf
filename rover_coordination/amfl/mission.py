"""What an ordered mission is, what can disturb it, and where its random numbers come from."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.settings.values import Kind, choice, number, or_auto, refusal, text, whole

TYPES = "ABCDEFGH"
NONE = -1
SEED = whole(0, 10**18)
SIDE = number(-360, 360, east=0.0, north=90.0, west=180.0, south=270.0)


def _order(name: str, value: Any) -> str:
    typed = "".join(letter for letter in text(name, value).upper() if letter not in ", ")
    if not typed or "".join(sorted(typed)) != TYPES[: len(typed)]:
        raise refusal(name, ORDER.valid, value)
    return typed


ORDER = Kind(_order, f"the first 1 to {len(TYPES)} letters in any order, such as BCA")
MISSION_SETTINGS = {
    "order": ORDER,
    "rovers": whole(1, 32),
    "world_size": or_auto(number(20, 1000)),
    "steps": or_auto(whole(1, 10_000)),
}


class Use(IntEnum):
    """Each has its own layouts and random numbers. Stored seeds depend on these: never renumber."""

    DEPLOYMENT = 0
    PRACTICE = 1
    TRAINING = 2
    HELD_OUT = 3


def generator(seed: int, use: Use, *owner: int) -> np.random.Generator:
    return np.random.default_rng([SEED.parse("seed", seed), use.value, *owner])


class Disturbance(NamedTuple):
    """The numbers of the sticky and the one-sided type, and the open side's direction in radians."""

    sticky: int = NONE
    one_sided: int = NONE
    side: float = 0.0


HEALTHY = Disturbance()


@dataclass(frozen=True, init=False)
class Mission:
    """One POI of each type is to be observed in `order`, which no controller reads.

    Left to themselves, the world's area and the steps grow with the number of types past three.
    """

    order: str
    rovers: int
    world_size: float
    steps: int

    def __init__(
        self, order: str = "ABC", rovers: Any = 5, world_size: Any = None, steps: Any = None
    ) -> None:
        given = zip(MISSION_SETTINGS.items(), (order, rovers, world_size, steps), strict=True)
        values = {name: kind.parse(name, value) for (name, kind), value in given}
        growth = max(len(values["order"]) / 3, 1)
        values["world_size"] = values["world_size"] or 40 * math.sqrt(growth)
        values["steps"] = values["steps"] or round(70 * growth**1.5)
        self.__dict__.update(values)

    @property
    def types(self) -> str:
        return TYPES[: len(self.order)]

    def type_number(self, letter: str) -> int:
        return self.types.index(choice(*self.types).parse("POI type", letter))

    def disturbance(
        self, sticky: str | None = None, one_sided: str | None = None, side: Any = "north"
    ) -> Disturbance:
        """From the letters of types, and a compass point or degrees anticlockwise from east."""
        numbers = [
            NONE if str(letter).lower() in ("", "none") else self.type_number(str(letter))
            for letter in (sticky, one_sided)
        ]
        return Disturbance(numbers[0], numbers[1], math.radians(SIDE.parse("side", side)))


def positions(what: str, given: Any, count: int) -> np.ndarray:
    """Checked rows of x and y."""
    table = np.asarray(given, np.float32)
    if table.shape != (count, 2) or not np.isfinite(table).all():
        raise InputError(f"expected a finite x and y for each of {count} {what}")
    return table
