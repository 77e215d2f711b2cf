"""Runs a user's learner that is one function of `(rover, scenario)`, in the compiled loop if it can."""

import math
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.agents.agent import Briefing
from rover_coordination.agents.sensorimotor import RoverGroup, View
from rover_coordination.errors import InputError
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import whole
from rover_coordination.sim.plausibility import LARGEST_WEIGHT, users_numbers
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.sim.user_code import as_record, callback
from rover_coordination.simd import Doubles, Floats, Ints, blocks, floats, kernel
from rover_coordination.simd.handles import is_compiled

DRAWS, STATE_SIZE = 8, 16


class Rover(NamedTuple):
    """What the function is told."""

    number: int
    step: int
    sensors: Floats
    evaluation: float  # of the last step; NaN if there is none to learn from
    state: Doubles  # the function's own, which is saved as the rover's controller
    fresh: bool  # whether `state` is still zeros: at the first call, unless there is a policy
    random: Floats  # new numbers between 0 and 1


class Team(NamedTuple):
    numbers: Ints
    states: Doubles  # (rovers, state_size)
    fresh: Ints  # in an array of one
    evaluations: Floats
    random: Floats  # (DRAWS, rovers)


class FunctionLearner(NamedTuple):
    group: RoverGroup
    team: Team
    call: Any
    settings: Any
    learning: bool
    compiled: bool

    def brief(self, view: View, briefing: Briefing) -> bool:
        return True

    @kernel
    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        group, team = self.group, self.team
        for rover in blocks(group.size):
            source = stream(group.key, Purpose.MUTATION, group.numbers[rover], step)
            for draw in range(DRAWS):
                team.random[draw][rover] = uniform(source, draw)
        self.call(team, step, sensors, outputs, self.settings)
        for rover in blocks(group.size):
            team.evaluations[rover] = math.nan
        team.fresh[0] = 0

    @kernel
    def learn(self, step: int, evaluations: Floats) -> None:
        for rover in blocks(self.group.size * self.learning):
            self.team.evaluations[rover] = evaluations[rover]

    @kernel
    def export(self, controllers: Floats) -> None:
        for rover in range(self.group.size):
            for place, number in enumerate(self.team.states[rover]):
                if not abs(number) <= LARGEST_WEIGHT:
                    raise InputError(
                        "the learner's state must stay finite, and at most 1e12 in size"
                    )
                controllers[rover, place] = number

    @kernel
    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        """It does not gossip."""


def around(function: Any) -> Any:
    """What stands for a class in the registry of agents."""
    size = whole(1, 100_000).parse("state_size", getattr(function, "state_size", STATE_SIZE))

    def create(scenario: Scenario, group: RoverGroup, start: Floats | None) -> FunctionLearner:
        states = np.zeros((group.size, size)) + (0 if start is None else start)
        fresh, untold = np.array([start is None], np.int32), floats(group.size) + np.float32("nan")
        team = Team(group.numbers, states, fresh, untold, floats(DRAWS, group.size))
        if not is_compiled(function):
            return FunctionLearner(group, team, _loop(function), scenario, scenario.learning, False)
        settings, example = as_record(scenario), (team, 0, team.random, team.random)
        call = callback(scenario.learner, _compiled_loop(function), *example, settings)
        return FunctionLearner(group, team, call, settings, scenario.learning, True)

    return SimpleNamespace(create=create, weight_count=lambda scenario: size)


def _loop(users: Any) -> Any:
    rule = f"the learner {getattr(users, '__name__', users)} must return two finite numbers"
    function = (
        users if is_compiled(users) else lambda *told: users_numbers(users(*told), (2,), rule)
    )

    def loop(team: Team, step: int, sensors: Floats, outputs: Floats, settings: Any) -> None:
        for own in range(len(team.states)):
            told = team.numbers[own], step, sensors[:, own], team.evaluations[own]
            rover = Rover(*told, team.states[own], team.fresh[0] > 0, team.random[:, own])
            chosen = function(rover, settings)
            if len(chosen) != 2 or not abs(chosen[0]) + abs(chosen[1]) <= LARGEST_WEIGHT:
                raise InputError(rule)
            outputs[0, own], outputs[1, own] = chosen

    return loop


@cache
def _compiled_loop(function: Any) -> Any:
    import numba

    return numba.njit(_loop(function))
