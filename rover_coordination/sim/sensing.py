"""The eight quadrant sensors: Agogino & Tumer 2006, Eqs. 4, 6 and 7."""

from typing import NamedTuple, Self

from rover_coordination.sim.maths import FAR, TINY, cos_sin, eighth_turns
from rover_coordination.sim.points import Points, inside, near
from rover_coordination.simd import (
    Block,
    Floats,
    Indices,
    Lanes,
    kernel,
    listed_blocks,
    maximum,
    minimum,
    where,
)

SENSORS = 8
type Four = tuple[Lanes, Lanes, Lanes, Lanes]


class Ranges(NamedTuple):
    """Squared distances: the one below which nothing improves, and the one past which all is dark."""

    near: float
    far: float

    @classmethod
    def create(cls, min_distance: float, sensor_range: float) -> Self:
        return cls(float(min_distance) ** 2, min(float(sensor_range) ** 2, FAR))


@kernel
def worth(value: Lanes, distance_sq: Lanes, ranges: Ranges) -> Lanes:
    """V / delta, with Eq. 4's delta."""
    return where(distance_sq <= ranges.far, value / maximum(distance_sq, ranges.near), 0.0)


@kernel
def sight(dx: Lanes, dy: Lanes, value: Lanes, cos: Lanes, sin: Lanes, ranges: Ranges) -> Four:
    """A thing's coordinates along the quadrants' borders, its tangent to the nearer, its worth.

    That tangent's angle is Eq. 6's 45 degrees - |theta|. It is 0 for a thing at distance 0.
    """
    leftish = dx * (cos - sin) + dy * (cos + sin)
    rightish = dx * (cos + sin) + dy * (sin - cos)
    a, b = abs(leftish), abs(rightish)
    tangent = minimum(a, b) / (maximum(a, b) + TINY)
    return leftish, rightish, tangent, worth(value, dx * dx + dy * dy, ranges)


@kernel
def add_to_quadrant(sums: Four, seen: Four) -> Four:
    leftish, rightish, tangent, value = seen
    signal = eighth_turns(tangent) * value
    front_or_left = where(leftish > 0.0, signal, 0.0)
    back_or_right = where(leftish > 0.0, 0.0, signal)
    return (
        sums[0] + where(rightish > 0.0, front_or_left, 0.0),
        sums[1] + where(rightish > 0.0, 0.0, front_or_left),
        sums[2] + where(rightish > 0.0, 0.0, back_or_right),
        sums[3] + where(rightish > 0.0, back_or_right, 0.0),
    )


@kernel
def quadrants(
    observers: Points, rover: Block, things: Points, listed: Indices, ranges: Ranges
) -> Four:
    """Eq. 6 for the listed things: front, left, back, right."""
    x, y = observers.x[rover], observers.y[rover]
    cos, sin = cos_sin(observers.heading[rover])
    zero = x - x
    sums = older = newer = (zero, zero, zero, zero)
    for thing in listed:
        # Adding each thing two rounds late hides the latency of the divisions.
        sums, older = add_to_quadrant(sums, older), newer
        dx, dy = things.walls.way_to(things.x[thing] - x, things.y[thing] - y, thing, rover)
        newer = sight(dx, dy, things.value[thing], cos, sin, ranges)
    return add_to_quadrant(add_to_quadrant(sums, older), newer)


@kernel
def sense_things(sensors: Floats, observers: Points, things: Points, ranges: Ranges) -> None:
    """Fill four rows of `sensors`."""
    cells = observers.grid.cells()
    for cell in range(cells):
        for rover in listed_blocks(inside(observers, cell), cells == 1):
            sums = quadrants(observers, rover, things, near(things, cell), ranges)
            for quadrant in range(4):
                sensors[quadrant][rover] = sums[quadrant]


@kernel
def sense(sensors: Floats, observers: Points, rovers: Points, pois: Points, ranges: Ranges) -> None:
    """Fill `sensors` (8, observers): four POI sensors, then four rover sensors."""
    sense_things(sensors[:4], observers, pois, ranges)
    sense_things(sensors[4:], observers, rovers, ranges)
