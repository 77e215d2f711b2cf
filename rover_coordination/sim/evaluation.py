"""What each rover is told about a step: D, G or a random number."""

from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.faults import COMMUNICATION
from rover_coordination.settings.groups import LearningSettings, WorldSettings
from rover_coordination.sim.health import assess
from rover_coordination.sim.observers import Scores, observe_among
from rover_coordination.sim.points import hide_gone, inside, known_to, near, refile
from rover_coordination.sim.scoring import score
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.sim.world import World
from rover_coordination.simd import Indices, blocks, kernel, where

KINDS = ("D", "G", "random", "local", "D++", "CFL")
DIFFERENCE, TEAM, RANDOM, LOCAL, D_PLUS_PLUS, CFL = range(len(KINDS))


def kind_of(scenario: LearningSettings) -> int:
    """A user's evaluation is worked out after D."""
    return KINDS.index(scenario.evaluation) if isinstance(scenario.evaluation, str) else DIFFERENCE


class Evaluation(NamedTuple):
    kind: int
    communication_range: float
    known: Indices  # scratch: the rovers that one cut-off rover knows of,
    local: Scores  # and the scores as they seem to it

    @classmethod
    def create(cls, scenario: WorldSettings, kind: int, communication_range: float) -> Self:
        known = np.zeros(scenario.rovers + 1, np.uint32)
        return cls(
            kind, communication_range, known, Scores.create(scenario.rovers, scenario.poi_slots)
        )

    @kernel
    def score_team(self, world: World) -> None:
        score(world.scores, world.rovers, world.pois, world.scoring)
        for rover in blocks(world.rovers.size):
            own = world.scores.difference[rover]
            world.evaluations[rover] = where(self.kind == TEAM, world.scores.team[0], own)

    @kernel
    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        """G or D in a world that holds only the known rovers."""
        pois, local = world.pois, self.local
        observe_among(local, pois, cell, world.rovers, known, world.scoring)
        total = 0.0
        for poi in near(pois, cell):
            mine = local.margin[poi] * (local.observer[poi] == rover)
            total += float(mine if self.kind == DIFFERENCE else local.observed[poi])
        return total


@kernel
def assign(evaluation: Any, world: World, step: int) -> None:
    """Score the step, and fill `world.evaluations`."""
    refile(world.rovers)
    world.pois.walls.survey(world.rovers, world.pois)
    assess(world.health, world.faults, step)
    hide_gone(world.rovers, world.health.flags)
    evaluation.score_team(world)
    if evaluation.kind == RANDOM:
        for rover in blocks(world.rovers.size):
            source = stream(world.key, Purpose.EVALUATION, world.numbers[rover], step)
            world.evaluations[rover] = uniform(source, 0)
    else:
        assign_cut_off(evaluation, world)


@kernel
def assign_cut_off(evaluation: Any, world: World) -> None:
    """A rover with the communication fault is evaluated among the rovers within range of it."""
    for cell in range(world.rovers.grid.cells()):
        for rover in inside(world.rovers, cell):
            if world.health.flags[rover] & COMMUNICATION:
                known = evaluation.known
                count = known_to(known, world.rovers, cell, rover, evaluation.communication_range)
                world.evaluations[rover] = evaluation.among(world, cell, rover, known[:count])
