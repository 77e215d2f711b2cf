"""Agogino & Tumer 2006, sections 3.3 and 3.4: an epsilon-greedy population of MLPs per rover."""

from typing import NamedTuple, Self

import numpy as np

from rover_coordination.agents.sensorimotor import RoverGroup
from rover_coordination.settings.groups import LearningSettings
from rover_coordination.sim.maths import sigmoid
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.sim.streams import Purpose, cauchy, stream, uniform
from rover_coordination.simd import (
    Block,
    Floats,
    Ints,
    Lanes,
    any_lane,
    blocks,
    entry,
    floats,
    kernel,
    to_float,
    where,
)

HIDDEN = 10
# A controller is each hidden unit's input weights, bias and two output weights, then two biases.
UNIT = SENSORS + 3
WEIGHTS = HIDDEN * UNIT + 2


class PaperLearner(NamedTuple):
    group: RoverGroup
    window: int
    learning: bool
    epsilon: float
    mutation_scale: float
    population: Floats  # (members, weights, group)
    fitness: Floats  # (members, group); a member never evaluated ranks last
    child: Floats  # (weights, group): the controller in use
    earned: Floats  # per rover: the child's evaluations so far
    dice: Floats  # (2, group): scratch
    trial_steps: Ints  # the step that the child was made at, and how many evaluations it has had

    @classmethod
    def create(cls, scenario: LearningSettings, group: RoverGroup, start: Floats | None) -> Self:
        learner = cls(
            group,
            scenario.window,
            scenario.learning,
            scenario.epsilon,
            scenario.mutation_scale,
            population=floats(scenario.population, WEIGHTS, group.size),
            fitness=floats(scenario.population, group.size) - np.float32(np.inf),
            child=floats(WEIGHTS, group.size),
            earned=floats(group.size),
            dice=floats(2, group.size),
            trial_steps=np.array([-1, 0], np.int32),
        )
        if start is None:
            randomise(learner.population, group, scenario.initial_scale)
        else:
            learner.population[:, :, : group.size] = start.T
        learner.child[:] = learner.population[0]
        return learner

    @staticmethod
    def weight_count(scenario: LearningSettings) -> int:
        return WEIGHTS

    @kernel
    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        if self.learning and step % self.window == 0:
            breed(self, step)
        weights = self.child
        for rover in blocks(self.group.size):
            ahead, left = weights[WEIGHTS - 2][rover], weights[WEIGHTS - 1][rover]
            for hidden in range(HIDDEN):
                unit = weights[hidden * UNIT : (hidden + 1) * UNIT]
                total = unit[SENSORS][rover]
                for sensor in range(SENSORS):
                    total += unit[sensor][rover] * sensors[sensor][rover]
                activation = sigmoid(total)
                ahead += unit[SENSORS + 1][rover] * activation
                left += unit[SENSORS + 2][rover] * activation
            outputs[0][rover] = sigmoid(ahead)
            outputs[1][rover] = sigmoid(left)

    @kernel
    def learn(self, step: int, evaluations: Floats) -> None:
        """Only a child that was evaluated on every step of its own window joins the population."""
        if step - step % self.window != self.trial_steps[0]:
            return
        for rover in blocks(self.group.size):
            self.earned[rover] += evaluations[rover]
        self.trial_steps[1] += 1
        if self.trial_steps[1] == self.window:
            for rover in blocks(self.group.size):
                worst, least = ranked_first(self.fitness, rover, -1)
                for member in range(len(self.population)):
                    replaced = (worst == member) & (self.earned[rover] >= least)
                    fitness = self.fitness[member]
                    fitness[rover] = where(replaced, self.earned[rover], fitness[rover])
                    copy_where(replaced, self.child, self.population[member], rover)

    @kernel
    def export(self, controllers: Floats) -> None:
        for rover in range(self.group.size):
            best, _ = ranked_first(self.fitness, rover, 1)
            for weight in range(WEIGHTS):
                controllers[rover, weight] = self.population[best, weight, rover]

    @kernel
    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        """The paper's rovers do not gossip."""


@kernel
def ranked_first(fitness: Floats, rover: Block, sign: int) -> tuple[Lanes, Lanes]:
    """The best member and its fitness for a sign of 1, and the worst for -1."""
    first, value = 0, fitness[0][rover]
    for member in range(1, len(fitness)):
        ahead = sign * fitness[member][rover] > sign * value
        first, value = where(ahead, member, first), where(ahead, fitness[member][rover], value)
    return first, value


@kernel
def copy_where(chosen: Lanes, source: Floats, target: Floats, rover: Block) -> None:
    if any_lane(chosen):
        for weight in range(WEIGHTS):
            target[weight][rover] = where(chosen, source[weight][rover], target[weight][rover])


@kernel
def breed(learner: PaperLearner, step: int) -> None:
    group, members = learner.group, len(learner.population)
    for rover in blocks(group.size):
        source = stream(group.key, Purpose.SELECTION, group.numbers[rover], step)
        for draw in range(2):
            learner.dice[draw][rover] = uniform(source, draw)
    for rover in range(group.size):
        learner.dice[1, rover] = int(float(learner.dice[1, rover]) * members)
    for rover in blocks(group.size):
        best, _ = ranked_first(learner.fitness, rover, 1)
        parent = where(
            learner.dice[0][rover] < learner.epsilon, learner.dice[1][rover], to_float(best)
        )
        for member in range(members):
            copy_where(parent == member, learner.population[member], learner.child, rover)
        source = stream(group.key, Purpose.MUTATION, group.numbers[rover], step)
        for weight in range(WEIGHTS):
            learner.child[weight][rover] += learner.mutation_scale * cauchy(source, weight)
        learner.earned[rover] = 0.0
    learner.trial_steps[0], learner.trial_steps[1] = step, 0


@entry
def randomise(population: Floats, group: RoverGroup, scale: float) -> None:
    for member in range(len(population)):
        for rover in blocks(group.size):
            source = stream(group.key, Purpose.WEIGHTS, group.numbers[rover], member)
            for weight in range(WEIGHTS):
                population[member][weight][rover] = scale * cauchy(source, weight)
