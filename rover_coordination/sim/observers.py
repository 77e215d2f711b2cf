"""Which rover observes each POI, and by what margin. A rover can work this out from what it sees."""

from typing import NamedTuple, Self

import numpy as np

from rover_coordination.sim.maths import FAR
from rover_coordination.sim.points import Points, inside, near
from rover_coordination.sim.sensing import Ranges, worth
from rover_coordination.simd import (
    Block,
    Doubles,
    Floats,
    Indices,
    Ints,
    any_lane,
    floats,
    ints,
    kernel,
    listed_blocks,
    maximum,
    minimum,
    where,
)

NOBODY = 10 * FAR  # The squared distance of a rover that does not exist: out of any range.


class Scores(NamedTuple):
    """One step's results."""

    team: Doubles  # G, in an array of one
    difference: Floats  # per rover
    observer: Ints  # per POI: the closest rover,
    observed: Floats  # what its observation is worth,
    margin: Floats  # and by how much that beats the next closest

    @classmethod
    def create(cls, rovers: int, pois: int) -> Self:
        return cls(np.zeros(1), floats(rovers), ints(pois), floats(pois), floats(pois))


@kernel
def observe(
    scores: Scores, pois: Points, poi: Block, rovers: Points, listed: Indices, ranges: Ranges
) -> None:
    """Find the closest two of the listed rovers, which is all that G and every D need."""
    if not any_lane(pois.value[poi] != 0.0):  # room for POIs that may be added
        scores.observed[poi] = scores.margin[poi] = pois.value[poi]
        return
    x, y = pois.x[poi], pois.y[poi]
    closest, second, observer = NOBODY, NOBODY, 0
    for rover in listed:
        if not rovers.value[rover]:
            continue
        dx, dy = rovers.x[rover] - x, rovers.y[rover] - y
        distance_sq = pois.walls.apart(dx * dx + dy * dy, rover, poi)
        observer = where(distance_sq < closest, rover, observer)
        second = minimum(second, maximum(distance_sq, closest))
        closest = minimum(distance_sq, closest)
    observed = worth(pois.value[poi], closest, ranges)
    scores.observer[poi] = observer
    scores.observed[poi] = observed
    scores.margin[poi] = observed - worth(pois.value[poi], second, ranges)


@kernel
def find_observers(scores: Scores, rovers: Points, pois: Points, ranges: Ranges) -> None:
    """Fill all of `scores` but G. A rover's margins add up to its D (Eq. 3)."""
    cells = pois.grid.cells()
    for cell in range(cells):
        for poi in listed_blocks(inside(pois, cell), cells == 1):
            observe(scores, pois, poi, rovers, near(rovers, cell), ranges)
    for rover in range(rovers.size):
        scores.difference[rover] = 0.0
    for poi in range(pois.size):
        scores.difference[scores.observer[poi]] += scores.margin[poi]


@kernel
def observe_among(
    scores: Scores, pois: Points, cell: int, rovers: Points, known: Indices, ranges: Ranges
) -> None:
    """Observe the POIs near a cell as if only the known rovers were there."""
    for poi in listed_blocks(near(pois, cell), pois.grid.cells() == 1):
        observe(scores, pois, poi, rovers, known, ranges)
