"""Cooperative coevolution (Potter & De Jong 1994): a population of networks for each rover.

In a generation, the populations are shuffled into teams, and each team plays the coming episode.
A network's fitness is its rover's evaluation. The best of each population then play that episode
for the record. Of each pair of networks, the fitter stays and its mutated copy replaces the other.
"""

from typing import Any, NamedTuple

import numpy as np

from rover_coordination.agents.network import Network, randomise
from rover_coordination.agents.runner import AgentRunner
from rover_coordination.agents.sensorimotor import RoverGroup, Sensorimotor
from rover_coordination.sim.episode import Episode, begin_episode
from rover_coordination.sim.gossip import Gossip
from rover_coordination.sim.maths import clip
from rover_coordination.sim.record import Record
from rover_coordination.sim.streams import Purpose, cauchy, stream, uniform
from rover_coordination.sim.world import World
from rover_coordination.simd import Floats, Ints, any_lane, blocks, entry, floats, where
from rover_coordination.tasks.task import Task
from rover_coordination.training.steps import advance

LARGEST_WEIGHT = 1e6  # so that no sum of Cauchy mutations overflows


class Generation(NamedTuple):
    """Team n is member n of every rover's population."""

    members: Floats  # (teams, weights, rovers)
    fitness: Floats  # (teams, rovers)
    paths: Floats  # (teams, window, 2, rovers) for a user's evaluation, and otherwise empty


@entry
def play(
    generation: Generation,
    world: World,
    episode: Episode,
    record: Record,
    motor: Sensorimotor,
    gossip: Gossip,
    drive: Any,
    step: int,
) -> None:
    for team in range(len(generation.members)):
        begin_episode(episode, world, record, step)
        network = Network(motor.group, generation.members[team])
        advance(world, episode, record, motor, network, gossip, drive, step, step + world.window)
        for rover in blocks(world.rovers.size):
            generation.fitness[team][rover] = episode.evaluations[rover]
            for moment in range(generation.paths.shape[1]):
                for axis in range(2):
                    generation.paths[team][moment][axis][rover] = episode.paths[moment][axis][rover]


@entry
def breed(
    children: Floats,
    members: Floats,
    parents: Ints,
    rates: Floats,
    scale: float,
    group: RoverGroup,
    step: int,
) -> None:
    """Each child is its parent, with a chance of a mutation in each weight. Both are (teams, rovers)."""
    teams, weights = children.shape[:2]
    for weight in range(weights):
        for team in range(teams):
            for rover in range(group.size):
                children[team, weight, rover] = members[parents[team, rover], weight, rover]
    for team in range(teams):
        for rover in blocks(group.size):
            source = stream(group.key, Purpose.MUTATION, group.numbers[rover], step)
            for weight in range(weights):
                draw = 2 * (team * weights + weight)
                mutated = uniform(source, draw) < rates[team][rover]
                if any_lane(mutated):
                    old = children[team][weight][rover]
                    new = clip(
                        old + scale * cauchy(source, draw + 1), -LARGEST_WEIGHT, LARGEST_WEIGHT
                    )
                    children[team][weight][rover] = where(mutated, new, old)


class Coevolution:
    def __init__(self, task: Task, network: Network, from_policy: bool) -> None:
        scenario = task.scenario
        teams, rovers = scenario.population, scenario.rovers
        members, spare = floats(2, teams, len(network.weights), rovers)
        members[:] = network.weights
        for member in range(0 if from_policy else teams):
            randomise(network._replace(weights=members[member]), member)
        kept_steps = scenario.window if task.user_evaluation.function else 0
        paths = floats(teams, kept_steps, 2, rovers)
        self._generation = Generation(members, floats(teams, rovers), paths)
        self._spare, self._rates = spare, floats(teams, rovers)
        self._record = Record.create(scenario, traced=False)
        # NumPy freezes RandomState's output, which stored seeds depend on.
        self._random = np.random.RandomState([*task.world.key, Purpose.SELECTION])

    def evolve(self, task: Any, rovers: AgentRunner, drive: Any) -> None:
        """One generation. It leaves the best networks in the rovers, at the episode's start."""
        size, generation = task.scenario.rovers, self._generation
        parts = task.world, task.evaluation, self._record, rovers.motor, rovers.gossip, drive
        play(generation, *parts, task.step)
        task.begin_episode()
        fitness, everyone = generation.fitness[:, :size], np.arange(size)
        if task.user_evaluation.function:
            for row, paths in zip(fitness, generation.paths, strict=True):
                row[:] = task.user_evaluation.of_episode(task.world, paths, task.evaluation.values)
        best = generation.members[fitness.argmax(axis=0), :, everyone]
        rovers.agent.weights[:, :size] = best.T
        self._select(task, fitness, rovers.agent.group)

    def _select(self, task: Task, fitness: Floats, group: RoverGroup) -> None:
        """Neighbouring teams' members compete. A member without a neighbour stays."""
        scenario, members, teams = task.scenario, self._generation.members, len(fitness)
        places = self._random.random_sample(fitness.shape).argsort(axis=0)
        first = places - places % 2
        second, everyone = np.minimum(first + 1, teams - 1), np.arange(group.size)
        parents = np.where(fitness[first, everyone] > fitness[second, everyone], first, second)
        self._rates[:, : group.size] = places % 2 * scenario.mutation_rate
        breed(self._spare, members, parents, self._rates, scenario.mutation_scale, group, task.step)
        self._generation, self._spare = self._generation._replace(members=self._spare), members
