"""The rover of cooperative coevolution: one fixed network, which `training/coevolution.py` evolves."""

import math
from typing import NamedTuple, Self

from rover_coordination.agents.sensorimotor import RoverGroup
from rover_coordination.settings.groups import LearningSettings
from rover_coordination.sim.maths import sigmoid
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.simd import Floats, blocks, entry, floats, kernel, maximum, sqrt

# A controller is each hidden unit's input weights, bias and two output weights, then two biases.
UNIT = SENSORS + 3


class Network(NamedTuple):
    """Rectified hidden units, fed the square roots of the sensors, which fall with distance."""

    group: RoverGroup
    weights: Floats  # (weights, group)

    @classmethod
    def create(cls, scenario: LearningSettings, group: RoverGroup, start: Floats | None) -> Self:
        network = cls(group, floats(cls.weight_count(scenario), group.size))
        if start is None:
            randomise(network, 0)
        else:
            network.weights[:, : group.size] = start.T
        return network

    @staticmethod
    def weight_count(scenario: LearningSettings) -> int:
        return scenario.hidden_units * UNIT + 2

    @kernel
    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        weights = self.weights
        for rover in blocks(self.group.size):
            for sensor in range(SENSORS):
                sensors[sensor][rover] = sqrt(sensors[sensor][rover])
            ahead, left = weights[len(weights) - 2][rover], weights[len(weights) - 1][rover]
            for hidden in range(len(weights) // UNIT):
                unit = weights[hidden * UNIT :]
                total = unit[SENSORS][rover]
                for sensor in range(SENSORS):
                    total += unit[sensor][rover] * sensors[sensor][rover]
                activation = maximum(total, 0.0)
                ahead += unit[SENSORS + 1][rover] * activation
                left += unit[SENSORS + 2][rover] * activation
            outputs[0][rover], outputs[1][rover] = sigmoid(2.0 * ahead), sigmoid(2.0 * left)

    @kernel
    def learn(self, step: int, evaluations: Floats) -> None:
        """It learns between episodes, offline."""

    @kernel
    def export(self, controllers: Floats) -> None:
        for rover in range(self.group.size):
            for weight in range(len(self.weights)):
                controllers[rover, weight] = self.weights[weight, rover]

    @kernel
    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        """Populations do not mix."""


@entry
def randomise(network: Network, member: int) -> None:
    """Uniform weights, with a variance of one over the number of inputs to their layer."""
    group, weights = network
    hidden = len(weights) // UNIT
    for rover in blocks(group.size):
        source = stream(group.key, Purpose.WEIGHTS, group.numbers[rover], member)
        for weight in range(len(weights)):
            inputs = SENSORS if weight % UNIT <= SENSORS and weight < hidden * UNIT else hidden
            weights[weight][rover] = math.sqrt(3 / inputs) * (2.0 * uniform(source, weight) - 1.0)
