"""POIs that need several rovers at once, and what each would be worth with fewer or more of them.

With a coupling of k, a POI that has k rovers in range is worth its value over the mean delta of the
closest k, and otherwise nothing. With k = 1 that is Eq. 5. D++ is from Rahmattalabi et al. 2016.
"""

from typing import NamedTuple, Self

from numpy.typing import ArrayLike

from rover_coordination.settings.episodic import FALLOFFS
from rover_coordination.sim.evaluation import CFL, D_PLUS_PLUS, LOCAL, TEAM
from rover_coordination.sim.maths import FAR
from rover_coordination.sim.observers import NOBODY
from rover_coordination.sim.points import Points
from rover_coordination.simd import (
    Block,
    Floats,
    Indices,
    Ints,
    Lanes,
    any_lane,
    floats,
    ints,
    kernel,
    maximum,
    minimum,
    sqrt,
    to_float,
    where,
)

SQUARE, LINEAR, CLOSEST, FLAT = map(FALLOFFS.index, ("square", "linear", "closest", "none"))


class Ranking(NamedTuple):
    """Per POI, the deltas of its k + 1 closest rovers, which is all that G, D and D++ need."""

    falloff: int
    near: float  # squared distances: the one below which nothing improves,
    far: Floats  # and per POI the one past which it is not observed
    couplings: Ints
    deltas: Floats  # (k + 1 but at least 4, pois): ascending, and then NOBODY
    sums: Floats  # likewise: of the deltas before each place
    values: Floats
    observed: Floats  # what each is worth now
    observer: Ints  # its closest rover

    @classmethod
    def create(
        cls, pois: int, near: float, far: ArrayLike, couplings: ArrayLike, falloff: int = SQUARE
    ) -> Self:
        ranges, needed = floats(pois), ints(pois) + 1
        ranges[:pois], needed[:pois] = far, couplings
        deltas, sums = floats(2, max(int(needed.max()) + 1, 4), pois)
        values, observed = floats(2, pois)
        return cls(falloff, near, ranges, needed, deltas, sums, values, observed, ints(pois))


@kernel
def squared_distance(pois: Points, poi: Block, rovers: Points, rover: Block) -> Lanes:
    """One index is a block. It rounds alike whichever that is, so a rover finds its own rank."""
    dx, dy = rovers.x[rover] - pois.x[poi], rovers.y[rover] - pois.y[poi]
    return dx * dx + dy * dy


@kernel
def delta(ranking: Ranking, poi: Block, distance_sq: Lanes) -> Lanes:
    """Eq. 4, or NOBODY for a rover that is out of range."""
    own = maximum(distance_sq, ranking.near)
    if ranking.falloff == LINEAR:
        own = sqrt(own)
    return where(distance_sq <= ranking.far[poi], own, NOBODY)


@kernel
def deltas_at(
    ranking: Ranking, pois: Points, poi: int, rovers: Points, rover: Block, counted: Floats
) -> Lanes:
    """Of a block of rovers, of which those that are absent or hidden have 0 in `counted`."""
    own = delta(ranking, poi, squared_distance(pois, poi, rovers, rover))
    return where(counted[rover] > 0.0, own, NOBODY)


@kernel
def worth(ranking: Ranking, value: Lanes, count: Lanes, total: Lanes, closest: Lanes) -> Lanes:
    """Of a POI to `count` rovers, whose deltas add up to `total`."""
    if ranking.falloff == FLAT:
        return where(total < FAR, value, 0.0)
    if ranking.falloff == CLOSEST:
        return where(total < FAR, value / closest, 0.0)
    return where(total < FAR, value * count / total, 0.0)


@kernel
def ordered(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    return minimum(a, b), maximum(a, b)


@kernel
def rank(
    ranking: Ranking, pois: Points, values: Floats, poi: Block, rovers: Points, listed: Indices
) -> None:
    """An insertion sort of the listed rovers, for a block of POIs. Four places stay in registers."""
    deltas, places, observer = ranking.deltas, len(ranking.deltas), 0
    first, second, third, fourth = NOBODY, NOBODY, NOBODY, NOBODY
    for place in range(4, places):
        deltas[place][poi] = NOBODY
    for rover in listed:
        distance_sq = pois.walls.apart(squared_distance(pois, poi, rovers, rover), rover, poi)
        own = delta(ranking, poi, distance_sq)
        if rovers.value[rover] and any_lane(own < NOBODY):
            observer = where(own < first, rover, observer)
            first, own = ordered(first, own)
            second, own = ordered(second, own)
            third, own = ordered(third, own)
            fourth, own = ordered(fourth, own)
            for place in range(4, places):
                deltas[place][poi], own = ordered(deltas[place][poi], own)
    deltas[0][poi], deltas[1][poi], deltas[2][poi], deltas[3][poi] = first, second, third, fourth
    count, total, so_far = ranking.couplings[poi], 0.0, 0.0
    for place in range(places):
        ranking.sums[place][poi] = so_far
        total = where(count == place, so_far, total)
        so_far += deltas[place][poi]
    ranking.values[poi], ranking.observer[poi] = values[poi], observer
    ranking.observed[poi] = worth(ranking, values[poi], to_float(count), total, deltas[0][poi])


@kernel
def worth_without(ranking: Ranking, poi: int, own: Lanes) -> Lanes:
    """Of a POI, without a rover whose delta is `own`."""
    count, deltas = ranking.couplings[poi], ranking.deltas
    total = ranking.sums[count, poi] + (deltas[count, poi] - own)
    closest = where(own <= deltas[0, poi], deltas[1, poi], deltas[0, poi])
    left = worth(ranking, ranking.values[poi], count, total, closest)
    return where(own <= deltas[count - 1, poi], left, ranking.observed[poi])


@kernel
def worth_with(ranking: Ranking, poi: int, own: Lanes, copies: int) -> Lanes:
    """With so many more rovers at `own`. They take the places of the farthest that count."""
    count, deltas = ranking.couplings[poi], ranking.deltas
    kept = max(count - copies, 1)
    total = ranking.sums[kept, poi]
    for place in range(kept, count):
        total += minimum(own, deltas[place, poi])
    joined = worth(ranking, ranking.values[poi], count, total, deltas[0, poi])
    return where(own < deltas[count - 1, poi], joined, ranking.observed[poi])


def counterfactual_rows(kind: int, coupling: int) -> int:
    """Row 0 is for the world without a rover, and row n for that with n more of it.

    For the local reward, row 1 is for the rover alone, as if a POI needed no other.
    """
    return max(coupling, 2) if kind in (D_PLUS_PLUS, CFL) else 1 + (kind == LOCAL)


@kernel
def worth_in_row(ranking: Ranking, kind: int, row: int, poi: int, own: Lanes) -> Lanes:
    if row == 0:
        return worth_without(ranking, poi, own)
    if kind == LOCAL:
        return worth(ranking, ranking.values[poi], 1, own, own)
    return worth_with(ranking, poi, own, row)


@kernel
def compared_with(kind: int, row: int, actual: float) -> float:
    """What a POI's worth in a row is a change from."""
    return 0.0 if row and kind == LOCAL else actual


@kernel
def evaluation_of(kind: int, changes: Floats, rover: Block, score: float, team: int) -> Lanes:
    """`changes` has each row's change in G, `score` is G itself, and `team` the number of rovers."""
    if kind == LOCAL:
        return changes[1][rover]
    return where(kind == TEAM, score, d_plus_plus(changes, rover, team))


@kernel
def d_plus_plus(changes: Floats, rover: Block, team: int) -> Lanes:
    """The gain per copy of the fewest copies of a rover that beat D, if team - 1 copies do.

    With no row for copies it is D. Copies beyond the last row add nothing.
    """
    difference, rows = 0.0 - changes[0][rover], len(changes) - 1
    if min(rows, team - 1) < 1:
        return difference
    with_all, found = changes[min(rows, team - 1)][rover], difference
    # More copies that add nothing can raise only a gain that is negative.
    for copies in range(team - 1 if any_lane(with_all < 0.0) else min(rows, team - 1), 0, -1):
        gain = changes[min(copies, rows)][rover] / copies
        found = where(gain > difference, gain, found)
    return where(with_all / (team - 1) > difference, found, difference)
