"""What behaviours are evolved for."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.amfl.control import MAX_SPEED
from rover_coordination.amfl.mission import SIDE
from rover_coordination.amfl.practice import Trips
from rover_coordination.settings.values import number

SPEED = number(0.1, MAX_SPEED)
BERTH = 3.5  # the distance to keep from other types


class Fitness(NamedTuple):
    """`score` gives a number for each trip towards the POI of type `target`; higher is better."""

    name: str
    target: str
    score: Callable[[Trips], np.ndarray]
    generations: int = 150


def go_to(target: str, speed: Any, side: Any = None) -> Fitness:
    """Reach a type by a short path at a steady speed, keeping clear of the other types.

    `side` is where to come in from: a compass point, or degrees anticlockwise from east.
    """
    speed = SPEED.parse("speed", speed)

    def direct(trips: Trips) -> np.ndarray:
        directness = (trips.start - trips.closest) / (trips.length + 1)
        variance = (trips.effort - 2 * speed * trips.length) / np.maximum(trips.steps, 1) + speed**2
        intrusion = np.maximum(1 - trips.clearance / BERTH, 0)
        return directness + trips.arrived - 2 * np.sqrt(np.abs(variance)) - 5 * intrusion

    name = f"go to {target} at speed {speed:g}"
    if side is None:
        return Fitness(name, target, direct)
    degrees = SIDE.parse("side", side)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def from_side(trips: Trips) -> np.ndarray:
        error = np.arccos(np.clip(trips.from_east * cos + trips.from_north * sin, -1, 1))
        return direct(trips) + trips.arrived * (math.pi - error)

    return Fitness(f"{name} from {degrees:g} degrees", target, from_side, 600)
