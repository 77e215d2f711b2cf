"""Runs a user's evaluation function, in place of the compiled one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rover_coordination.faults import COMMUNICATION, GONE
from rover_coordination.settings.groups import LearningSettings
from rover_coordination.sim.evaluation import assign_cut_off
from rover_coordination.sim.plausibility import users_numbers
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Indices


class UserEvaluation:
    """For one trial. `function` is None if the scenario names one of ours."""

    def __init__(self, scenario: LearningSettings, communication_range: float) -> None:
        self._name, self.communication_range = scenario.evaluation, communication_range
        self.function: Callable[..., Any] | None = getattr(self._name, "load", lambda: None)()
        self.known = np.zeros(scenario.rovers + 1, np.uint32)

    @contextmanager
    def around_step(self, world: World) -> Iterator[None]:
        """Replaces the step's `world.evaluations`."""
        if self.function:
            self._pois = world.tables()[1].astype(float)  # the step's end may replace some
        yield
        if self.function:
            self._rovers, size = world.tables()[0][:, :2].astype(float), world.rovers.size
            world.evaluations[:size] = self._call(world, np.arange(size))
            if (world.health.flags & COMMUNICATION).any():
                assign_cut_off(self, world)

    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        return float(self._call(world, known)[known == rover][0])

    def _call(self, world: World, rovers: np.ndarray) -> Doubles:
        """Absent and dead rovers are left out, and get 0."""
        present, evaluations = world.health.flags[rovers] & GONE == 0, np.zeros(len(rovers))
        if self.function and present.any():
            pois = self._pois[self._pois[:, 2] > 0]
            found = self.function(
                self._rovers[rovers[present]], pois[:, :2].copy(), pois[:, 2].copy()
            )
            rule = f"the evaluation {self._name} must return one finite number per rover"
            evaluations[present] = users_numbers(found, (present.sum(),), rule)
        return evaluations
