"""POIs that need several rovers at once, the local reward, and D++ (Rahmattalabi et al. 2016).

With a coupling of k, a POI that has k rovers in range is worth its value over the mean delta of the
closest k, and otherwise nothing. With k = 1 that is Eq. 5.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.faults import COMMUNICATION
from rover_coordination.settings.groups import LearningSettings, WorldSettings
from rover_coordination.sim.evaluation import (
    D_PLUS_PLUS,
    DIFFERENCE,
    KINDS,
    LOCAL,
    TEAM,
    Evaluation,
)
from rover_coordination.sim.observers import Scores
from rover_coordination.sim.points import Points, inside, near
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Indices, Ints, kernel


class Ranking(NamedTuple):
    """Per POI, its k + 1 closest rovers in range, which is all that G, D and D++ need."""

    deltas: Doubles  # ascending, and then inf
    rovers: Ints

    @classmethod
    def create(cls, pois: int, coupling: int) -> Self:
        shape = pois, coupling + 1
        return cls(np.zeros(shape), np.zeros(shape, np.int32))


class Scene(NamedTuple):
    """All that `rank` and `score` need of a world."""

    rovers: Points
    pois: Points
    scoring: Ranges
    scores: Scores


class CoupledEvaluation(NamedTuple):
    kind: int
    communication_range: float
    everyone: Ranking
    local: Ranking  # scratch: as it seems to one cut-off rover,
    known: Indices  # which knows of these rovers

    @classmethod
    def create(cls, scenario: WorldSettings, kind: int, communication_range: float) -> Self:
        everyone, local = (Ranking.create(scenario.poi_slots, scenario.coupling) for _ in range(2))
        return cls(
            kind, communication_range, everyone, local, np.zeros(scenario.rovers + 1, np.uint32)
        )

    @kernel
    def score_team(self, world: World) -> None:
        rovers, pois, scores = world.rovers, world.pois, world.scores
        for cell in range(pois.grid.cells()):
            rank(self.everyone, world, inside(pois, cell), near(rovers, cell))
        score(self.everyone, world)
        for cell in range(rovers.grid.cells()):
            for rover in inside(rovers, cell):
                own = scores.team[0] if self.kind == TEAM else scores.difference[rover]
                if (
                    self.kind in (LOCAL, D_PLUS_PLUS)
                    and not world.health.flags[rover] & COMMUNICATION
                ):
                    own = evaluation_of(
                        self.kind, self.everyone, world, near(pois, cell), rover, rovers.size
                    )
                world.evaluations[rover] = own

    @kernel
    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        pois = near(world.pois, cell)
        rank(self.local, world, pois, known)
        return evaluation_of(self.kind, self.local, world, pois, rover, len(known))


def create_evaluation(scenario: LearningSettings, communication_range: float) -> Any:
    """The paper's own cases have faster kernels."""
    kind = KINDS.get(str(scenario.evaluation), DIFFERENCE)
    general = scenario.coupling > 1 or kind in (LOCAL, D_PLUS_PLUS)
    return (CoupledEvaluation if general else Evaluation).create(
        scenario, kind, communication_range
    )


@kernel
def delta(world: World | Scene, poi: int, rover: int) -> float:
    """Eq. 4, or inf for a rover that is out of range, out of sight or absent."""
    dx, dy = world.rovers.x[rover] - world.pois.x[poi], world.rovers.y[rover] - world.pois.y[poi]
    distance_sq = dx * dx + dy * dy
    if (
        distance_sq <= world.scoring.far
        and world.rovers.value[rover]
        and world.pois.walls.sees(rover, poi)
    ):
        return max(float(distance_sq), world.scoring.near)
    return math.inf


@kernel
def rank(ranking: Ranking, world: World | Scene, pois: Indices, rovers: Indices) -> None:
    for poi in pois:
        deltas, who = ranking.deltas[poi], ranking.rovers[poi]
        for place in range(len(deltas)):
            deltas[place], who[place] = math.inf, -1
        for rover in rovers:
            own, place = delta(world, poi, rover), len(deltas) - 1
            if own < deltas[place]:
                while place and own < deltas[place - 1]:
                    deltas[place], who[place] = deltas[place - 1], who[place - 1]
                    place -= 1
                deltas[place], who[place] = own, rover


@kernel
def worth(
    ranking: Ranking, world: World | Scene, poi: int, without: int, copies: int, own: float
) -> float:
    """Of one POI: without a rover (or -2), or with copies of a rover whose delta is `own`."""
    deltas, needed, total, place = ranking.deltas[poi], ranking.deltas.shape[1] - 1, 0.0, 0
    for _ in range(needed):
        place += ranking.rovers[poi, place] == without
        if copies and own <= deltas[place]:
            total, copies = total + own, copies - 1
        else:
            total, place = total + deltas[place], place + 1
    return float(world.pois.value[poi]) * needed / total


@kernel
def score(ranking: Ranking, world: World | Scene) -> None:
    scores = world.scores
    for rover in range(world.rovers.size):
        scores.difference[rover] = 0.0
    scores.team[0] = 0.0
    for poi in range(world.pois.size):
        observed = worth(ranking, world, poi, -2, 0, 0.0)
        scores.team[0] += observed
        scores.observed[poi], scores.observer[poi] = observed, ranking.rovers[poi, 0]
        if observed:
            for rover in ranking.rovers[poi, :-1]:
                scores.difference[rover] += observed - worth(ranking, world, poi, rover, 0, 0.0)


@kernel
def change(ranking: Ranking, world: World, pois: Indices, rover: int, copies: int) -> float:
    """How G changes with so many more copies of a rover, or with -1 without the rover."""
    total = 0.0
    for poi in pois:
        own = delta(world, poi, rover)
        if own < math.inf and own <= ranking.deltas[poi, -2]:
            changed = worth(ranking, world, poi, rover if copies < 0 else -2, max(copies, 0), own)
            total += changed - worth(ranking, world, poi, -2, 0, 0.0)
    return total


@kernel
def evaluation_of(
    kind: int, ranking: Ranking, world: World, pois: Indices, rover: int, team: int
) -> float:
    if kind in (LOCAL, TEAM):
        total = 0.0
        for poi in pois:
            alone = float(world.pois.value[poi]) / delta(world, poi, rover)
            total += alone if kind == LOCAL else worth(ranking, world, poi, -2, 0, 0.0)
        return total
    difference = -change(ranking, world, pois, rover, -1)
    if (
        kind == DIFFERENCE
        or team == 1
        or change(ranking, world, pois, rover, team - 1) / (team - 1) <= difference
    ):
        return difference
    # D++: the gain per copy of the fewest copies that beat D. All team - 1 of them do.
    copies = 1
    while change(ranking, world, pois, rover, copies) / copies <= difference:
        copies += 1
    return change(ranking, world, pois, rover, copies) / copies
