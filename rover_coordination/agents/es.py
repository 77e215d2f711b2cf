"""The default learner: an evolution strategy per rover, with one mutant per step, and gossip.

The weights move along each mutation by how far its evaluation beat the rover's recent ones.
"""

from typing import NamedTuple

import numpy as np

from rover_coordination.agents.drive_model import GAIN_WEIGHTS, Modelled
from rover_coordination.agents.sensorimotor import RoverGroup
from rover_coordination.agents.symmetric import (
    OUTPUT_WEIGHT,
    QUADRANT_WEIGHTS,
    UNIT,
    Calibration,
    direction,
)
from rover_coordination.settings.groups import LearningSettings
from rover_coordination.sim.maths import clip
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.simd import Floats, Ints, blocks, floats, kernel

# Both fall with age, but never to nothing, so that a rover can still relearn after a late fault.
FIRST_MUTATION, LAST_MUTATION = 0.6, 0.01
FIRST_RATE, LAST_RATE = {"difference": 0.02, "paper": 0.01}, 0.00025
YOUTH = 130  # steps
AGE_OF_A_POLICY = 1500

# In a crowd most rovers have a D of 0 and learn nothing, yet they gossip. Their first weights must
# be too small to outvote the few that do learn.
INITIAL_SPREAD = {"difference": 0.003, "paper": 0.03}
LARGEST_WEIGHT = 10.0
BASELINE_RATE, SPREAD_RATE, LEAST_SPREAD = 0.5, 0.2, 3e-4
OWN_SHARE = 0.6  # in gossip, a rover's own weights count as this many neighbours


class EvolutionStrategy(NamedTuple):
    group: RoverGroup
    learning: bool
    stride: int  # 0 if the quadrants share their weights
    age_at_start: int
    first_rate: float
    calibration: Calibration
    weights: Floats  # (weights, group)
    mutation: Floats  # likewise, with a variance of 1
    mutant: Floats  # likewise: the controller in use
    baseline: Floats  # per rover: its recent evaluation,
    spread: Floats  # and how far evaluations stray from that
    mutated_at: Ints  # the step, in an array of one

    @classmethod
    def create(
        cls, scenario: LearningSettings, group: RoverGroup, start: Floats | None
    ) -> Modelled:
        count = cls.weight_count(scenario) - GAIN_WEIGHTS
        stride = 0 if scenario.symmetry else QUADRANT_WEIGHTS
        weights, mutation, mutant = floats(3, count, group.size)
        if start is None:
            weights[:] = _first_weights(group, count, INITIAL_SPREAD[scenario.sensor_kind])[:, None]
        else:
            weights[:, : group.size] = start.T[:count].clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        mutant[:] = weights
        age = 0 if start is None else AGE_OF_A_POLICY
        calibration = Calibration.create(scenario)
        baseline, spread = floats(2, group.size)
        arrays = weights, mutation, mutant, baseline, spread, np.array([-1], np.int32)
        rate = FIRST_RATE[scenario.sensor_kind]
        policy = cls(group, scenario.learning, stride, age, rate, calibration, *arrays)
        return Modelled.around(policy, count, scenario, group, start)

    @staticmethod
    def weight_count(scenario: LearningSettings) -> int:
        """The quadrants' weights, a forward bias, and the drive model's gain."""
        return QUADRANT_WEIGHTS * (1 if scenario.symmetry else 4) + 1 + GAIN_WEIGHTS

    @kernel
    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        group, size = self.group, LAST_MUTATION + FIRST_MUTATION * youth(self, step) ** 1.1
        self.mutated_at[0] = step
        for rover in blocks(group.size):
            if self.learning:
                source = stream(group.key, Purpose.MUTATION, group.numbers[rover], step)
                for weight in range(len(self.weights)):
                    change = (uniform(source, weight) - 0.5) * 12**0.5
                    self.mutation[weight][rover] = change
                    self.mutant[weight][rover] = self.weights[weight][rover] + size * change
            ahead, left = direction(self.mutant, self.stride, sensors, rover, self.calibration)
            outputs[0][rover], outputs[1][rover] = 0.5 + 0.5 * ahead, 0.5 + 0.5 * left

    @kernel
    def learn(self, step: int, evaluations: Floats) -> None:
        if not self.learning or step != self.mutated_at[0]:
            return
        rate, scale = LAST_RATE + self.first_rate * youth(self, step) ** 1.4, self.calibration.poi
        for rover in blocks(self.group.size):
            surprise = evaluations[rover] * scale - self.baseline[rover]
            self.baseline[rover] += BASELINE_RATE * surprise
            self.spread[rover] += SPREAD_RATE * (abs(surprise) - self.spread[rover])
            advantage = surprise / (self.spread[rover] + LEAST_SPREAD)
            pace = rate * advantage
            for weight in range(len(self.weights)):
                moved = self.weights[weight][rover] + pace * self.mutation[weight][rover]
                self.weights[weight][rover] = clip(moved, -LARGEST_WEIGHT, LARGEST_WEIGHT)

    @kernel
    def export(self, controllers: Floats) -> None:
        for rover in range(self.group.size):
            for weight in range(len(self.weights)):
                controllers[rover, weight] = self.weights[weight, rover]

    @kernel
    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        for weight in range(len(self.weights)):
            if abs(mean[weight]) > LARGEST_WEIGHT:
                return  # no rover of this kind can have sent that
        share = heard / (heard + OWN_SHARE)
        for weight in range(len(self.weights)):
            self.weights[weight, rover] += share * (mean[weight] - self.weights[weight, rover])


@kernel
def youth(learner: EvolutionStrategy, step: int) -> float:
    return YOUTH / (YOUTH + learner.age_at_start + step)


def _first_weights(group: RoverGroup, count: int, spread: float) -> Floats:
    """Random, and alike for a whole team: averaging needs hidden units that correspond."""
    random = np.random.RandomState([*group.key, Purpose.WEIGHTS])
    weights = random.normal(0, spread, count).astype(np.float32)
    outputs = weights[OUTPUT_WEIGHT : count - 1 : UNIT]
    outputs += np.sign(outputs)
    return weights
