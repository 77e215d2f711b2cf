"""What each rover is told about a step: D, G or a random number."""

from typing import NamedTuple

import numpy as np

from rover_coordination.core.points import inside, near, within
from rover_coordination.core.scoring import Scores, observe
from rover_coordination.core.streams import Purpose, stream, uniform
from rover_coordination.core.world import World
from rover_coordination.faults import COMMUNICATION
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import Indices, blocks, kernel, listed_blocks

DIFFERENCE, TEAM, RANDOM = range(3)
KINDS = {"D": DIFFERENCE, "G": TEAM, "random": RANDOM}


class Evaluation(NamedTuple):
    kind: int
    communication_range: float
    known: Indices  # scratch: the rovers that one cut-off rover knows of,
    local: Scores  # and the scores as they seem to it

    @classmethod
    def create(cls, scenario: Scenario) -> "Evaluation":
        scratch = (
            np.zeros(scenario.rovers + 1, np.uint32),
            Scores.create(scenario.rovers, scenario.pois),
        )
        return cls(KINDS[scenario.evaluation], scenario.communication_range, *scratch)

    @kernel
    def assign(self, world: World, step: int) -> None:
        """Fill `world.evaluations`, once the step is scored."""
        for rover in blocks(world.rovers.size):
            if self.kind == DIFFERENCE:
                world.evaluations[rover] = world.scores.difference[rover]
            elif self.kind == TEAM:
                world.evaluations[rover] = world.scores.team[0]
            else:
                source = stream(world.key, Purpose.EVALUATION, world.numbers[rover], step)
                world.evaluations[rover] = uniform(source, 0)
        if self.kind != RANDOM:
            for cell in range(world.rovers.grid.cells()):
                for rover in inside(world.rovers, cell):
                    if world.faults[rover] & COMMUNICATION:
                        world.evaluations[rover] = cut_off_evaluation(self, world, cell, rover)


@kernel
def cut_off_evaluation(evaluation: Evaluation, world: World, cell: int, rover: int) -> float:
    """G or D in a world that holds only the rovers within communication range of this one."""
    rovers, pois, local = world.rovers, world.pois, evaluation.local
    x, y, count = rovers.x[rover], rovers.y[rover], 0
    for other in near(rovers, cell):
        evaluation.known[count] = other
        count += within(rovers, other, x, y, evaluation.communication_range)
    for poi in listed_blocks(near(pois, cell), pois.grid.cells() == 1):
        observe(local, pois, poi, rovers, evaluation.known[:count], world.optics)
    total = 0.0
    for poi in near(pois, cell):
        mine = local.margin[poi] * (local.observer[poi] == rover)
        total += float(mine if evaluation.kind == DIFFERENCE else local.observed[poi])
    return total
