"""The evaluations of a step that need a ranking: those with coupled POIs, and the local reward."""

from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.settings.groups import LearningSettings
from rover_coordination.sim.evaluation import D_PLUS_PLUS, DIFFERENCE, LOCAL, Evaluation, kind_of
from rover_coordination.sim.observers import Scores
from rover_coordination.sim.points import Points, inside, near
from rover_coordination.sim.ranking import (
    Ranking,
    compared_with,
    counterfactual_rows,
    deltas_at,
    evaluation_of,
    rank,
    worth_in_row,
)
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.world import World
from rover_coordination.simd import Floats, Indices, blocks, floats, kernel, listed_blocks


class CoupledEvaluation(NamedTuple):
    """All of its arrays are scratch."""

    kind: int
    communication_range: float
    ranking: Ranking
    changes: Floats  # (rows, rovers), as `evaluation_of` takes them
    in_sight: Floats  # per rover, of one POI on a map
    known: Indices  # the rovers that one cut-off rover knows of,
    cut_off: Indices  # and that rover, in an array of one

    @classmethod
    def create(
        cls, rovers: int, pois: int, ranges: Ranges, coupling: int, kind: int, reach: float
    ) -> Self:
        ranking = Ranking.create(pois, *ranges, coupling)
        lists = np.zeros(rovers + 1, np.uint32), np.zeros(1, np.uint32)
        changes = floats(counterfactual_rows(kind, coupling), rovers)
        return cls(kind, reach, ranking, changes, floats(rovers), *lists)

    @kernel
    def score_team(self, world: World) -> None:
        score(self, world.scores, world.rovers, world.pois)
        team, size = world.scores.team[0], world.rovers.size
        for rover in blocks(size):
            world.evaluations[rover] = evaluation_of(self.kind, self.changes, rover, team, size)

    @kernel
    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        pois, listed, team = world.pois, near(world.pois, cell), 0.0
        for poi in listed_blocks(listed, pois.grid.cells() == 1):
            rank(self.ranking, pois, pois.value, poi, world.rovers, known)
        for number in listed:
            team += float(self.ranking.observed[number])
        self.cut_off[0] = rover
        find_changes(self, world.rovers, self.cut_off, False, pois, listed)
        for one in listed_blocks(self.cut_off, False):
            world.evaluations[one] = evaluation_of(self.kind, self.changes, one, team, len(known))
        return float(world.evaluations[rover])


def create_evaluation(scenario: LearningSettings, communication_range: float) -> Any:
    """The paper's own cases have faster kernels. Without coupling, copies add nothing, and D++ is D."""
    kind = kind_of(scenario)
    if scenario.coupling == 1 and kind != LOCAL:
        kind = DIFFERENCE if kind == D_PLUS_PLUS else kind
        return Evaluation.create(scenario, kind, communication_range)
    ranges = Ranges.create(scenario.min_distance, scenario.scoring_range)
    sizes = scenario.rovers, scenario.poi_slots
    return CoupledEvaluation.create(*sizes, ranges, scenario.coupling, kind, communication_range)


@kernel
def score(evaluation: CoupledEvaluation, scores: Scores, rovers: Points, pois: Points) -> None:
    ranking, cells, team = evaluation.ranking, pois.grid.cells(), 0.0
    for cell in range(cells):
        for poi in listed_blocks(inside(pois, cell), cells == 1):
            rank(ranking, pois, pois.value, poi, rovers, near(rovers, cell))
    for poi in blocks(pois.size):
        scores.observed[poi], scores.observer[poi] = ranking.observed[poi], ranking.observer[poi]
    for number in range(pois.size):
        team += float(ranking.observed[number])
    scores.team[0] = team
    for cell in range(cells):
        find_changes(evaluation, rovers, inside(rovers, cell), cells == 1, pois, near(pois, cell))
    for rover in blocks(rovers.size):
        scores.difference[rover] = 0.0 - evaluation.changes[0][rover]


@kernel
def find_changes(
    evaluation: CoupledEvaluation,
    rovers: Points,
    members: Indices,
    in_order: bool,
    pois: Points,
    listed: Indices,
) -> None:
    """Fill the members' columns of `changes`, from the listed POIs."""
    kind, ranking, changes = evaluation.kind, evaluation.ranking, evaluation.changes
    for rover in listed_blocks(members, in_order):
        for row in range(len(changes)):
            changes[row][rover] = 0.0
    for poi in listed:
        for member in members[: len(members) * pois.walls.has_walls()]:
            evaluation.in_sight[member] = pois.walls.sees(member, poi) * rovers.value[member]
        counted = evaluation.in_sight if pois.walls.has_walls() else rovers.value
        for rover in listed_blocks(members, in_order):
            own = deltas_at(ranking, pois, poi, rovers, rover, counted)
            for row in range(len(changes)):
                actual = compared_with(kind, row, ranking.observed[poi])
                changes[row][rover] += worth_in_row(ranking, kind, row, poi, own) - actual
