"""Runs a user's learner: a plain Python class, of which each rover gets one instance."""

from typing import Any

import numpy as np

from rover_coordination.core.pilot import Crew
from rover_coordination.errors import InputError
from rover_coordination.settings.plugins import Plugin
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import Floats


def _instance(scenario: Scenario, *seed: int) -> Any:
    assert isinstance(scenario.learner, Plugin)
    rover = scenario.learner.load()(scenario, np.random.default_rng(seed))
    for method in ("act", "learn"):
        if not callable(getattr(rover, method, None)):
            raise InputError(f"the learner {scenario.learner} has no method {method}")
    return rover


class OwnLearner:
    def __init__(self, scenario: Scenario, crew: Crew, start: Floats | None) -> None:
        self._scenario, self._acted_at = scenario, -1
        self._rovers = [_instance(scenario, *crew.key, int(n)) for n in crew.numbers[: crew.size]]
        if start is not None and start.size:
            for rover, weights in zip(self._rovers, start, strict=True):
                rover.weights[...] = weights.reshape(rover.weights.shape)

    @classmethod
    def create(cls, scenario: Scenario, crew: Crew, start: Floats | None) -> "OwnLearner":
        return cls(scenario, crew, start)

    @staticmethod
    def weight_count(scenario: Scenario) -> int:
        return int(np.size(getattr(_instance(scenario, 0), "weights", ())))

    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        self._acted_at, count = step, len(self._rovers)
        readings = sensors.T[:count].astype(float, order="C")
        chosen = [rover.act(row) for rover, row in zip(self._rovers, readings, strict=True)]
        if any(np.shape(each) != (2,) for each in chosen) or not np.isfinite(chosen).all():
            raise InputError(f"{self._scenario.learner}.act must return two finite numbers")
        outputs[:, :count] = np.transpose(chosen)

    def learn(self, step: int, evaluations: Floats) -> None:
        if self._scenario.learning and step == self._acted_at:
            for rover, evaluation in zip(self._rovers, evaluations.tolist(), strict=False):
                rover.learn(evaluation)

    def export(self, controllers: Floats) -> None:
        for row, rover in zip(controllers, self._rovers, strict=True):
            weights = np.ravel(getattr(rover, "weights", ()))
            row[: len(weights)] = weights

    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        """Users' learners do not gossip."""

    def _asdict(self) -> dict[str, Any]:
        """What a real rover checkpoints: the arrays among these."""
        return dict(vars(self._rovers[0]))
