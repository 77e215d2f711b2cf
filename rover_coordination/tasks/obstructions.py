"""Which POIs the real robots cannot see or reach, for reasons that no map shows."""

import math
from collections.abc import Sequence

import numpy as np

from rover_coordination.safety.laser import BEAMS
from rover_coordination.safety.messages import RobotState
from rover_coordination.sim.survey import GIVEN_UP, HIDDEN, NO_WAY
from rover_coordination.tasks.task import Task

OWN_SIZE = 0.25  # metres: a return this near to a POI may be the very thing that it marks
GIVE_UP_FOR = 300.0  # seconds


class Obstructions:
    def __init__(self, task: Task) -> None:
        self._task, self._thwarted = task, [0] * task.scenario.rovers
        self._given_up: dict[
            tuple[int, complex], float
        ] = {}  # by robot and POI's place: until when

    def update(self, now: float, states: Sequence[RobotState]) -> list[tuple[int, str]]:
        """Call this before a step is scored. Returns each robot that now gives a POI up, and which."""
        world, walls, news = self._task.world, self._task.world.pois.walls, []
        x, y, values = world.tables()[1][: self._task.pois_used].T.astype(float)
        x, y = self._task.scenario.to_metres(x, y)
        pois, table = x + 1j * y, np.zeros((len(states), len(x)), np.int32)
        self._given_up = {pair: end for pair, end in self._given_up.items() if now < end}
        for number, state in enumerate(states):
            here, returns = complex(*state.pose[:2]), np.array(state.obstacles, float)
            table[number] = HIDDEN * hidden(
                pois - here, returns[: len(returns) & ~1].view(complex) - here
            )
            if state.thwarted > self._thwarted[number]:
                unmet = world.scores.observed[: len(x)] < 0.9 * values / world.scoring.near
                lengths = np.where(unmet, walls.lengths_sq[number, : len(x)], math.inf)
                if lengths.min() < NO_WAY:
                    poi = complex(pois[lengths.argmin()])
                    self._given_up[number, poi] = now + GIVE_UP_FOR
                    place = f"({poi.real:.2f}, {poi.imag:.2f}) m"
                    news.append((number, f"found no way to the POI at {place}"))
            self._thwarted[number] = state.thwarted
        for number, poi in self._given_up:
            table[number, pois == poi] = GIVEN_UP
        walls.obstruct(table)
        return news


def hidden(pois: np.ndarray, returns: np.ndarray) -> np.ndarray:
    """Per POI, whether a return lies before it, to within the spacing of beams. All count from the robot."""
    beside = abs(np.angle(np.outer(pois, returns.conj()))) < math.tau / BEAMS
    return np.asarray((beside & (abs(returns) < abs(pois)[:, None] - OWN_SIZE)).any(axis=1))
