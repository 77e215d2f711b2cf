"""Keeps what really happened beside what the robots reported. Nothing here reaches a robot."""

import math

import numpy as np

from rover_coordination.faults import ABSENT
from rover_coordination.physics.scene import Gaps, start_places
from rover_coordination.sim.record import Record
from rover_coordination.tasks.task import Task

TOUCHING = 0.001  # metres: a simulator holds bodies that press on each other about this far apart


class Truth:
    def __init__(self, task: Task) -> None:
        self._task, scenario = task, task.scenario
        self._gaps, self._record = Gaps(scenario), Record.create(scenario, False)
        self.places = start_places(scenario)
        self._touching: np.ndarray | bool = False
        self._errors, self._contacts = np.zeros((2, scenario.windows))
        self._clearances = np.full(scenario.windows, math.inf)

    def look(self) -> None:
        """Call this often, with `places` up to date. A contact counts once, when it begins."""
        task, gaps, places = self._task, self._gaps, self.places
        window = min(task.step // task.scenario.window, task.scenario.windows - 1)
        bodily = np.concatenate([gaps.between_robots(places), gaps.to_solids(places)])
        touching = bodily < TOUCHING
        self._contacts[window] += np.count_nonzero(touching > self._touching)
        self._touching = touching
        least = min(bodily.min(), gaps.to_fence(places).min())
        self._clearances[window] = min(self._clearances[window], least)

    def score(self) -> None:
        """Call this just before the task ends a step. It scores the same robots where they are."""
        task, places = self._task, self.places
        scenario, world, size = task.scenario, task.world, len(places)
        x, y = world.rovers.x[:size], world.rovers.y[:size]
        reported = x.copy(), y.copy()
        believed = np.dot((1, 1j), scenario.to_metres(*np.array(reported, float)))
        errors = abs(believed - places)[world.faults[:size] & ABSENT == 0]
        window = task.step // scenario.window
        self._errors[window] = errors.max(initial=self._errors[window])
        x[:], y[:] = scenario.to_units(places.real, places.imag)
        unchanging = world._replace(poi_turnover=0.0)
        task.score_function(unchanging, task.evaluation, self._record, task.step)
        x[:], y[:] = reported

    def table(self) -> np.ndarray:
        """As `Result.truth`. A task that scores in a way of its own gets no true G."""
        task, reported = self._task, self._task.scores[:, 0]
        true = self._record.windows[:, 0] * (1 if type(task).end_step is Task.end_step else np.nan)
        columns = np.column_stack([true, self._errors, self._clearances, self._contacts])
        return np.column_stack([reported, columns[: len(reported)]])
