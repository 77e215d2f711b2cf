"""The rovers' side of a step, for a whole team offline and for one rover in its node."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from rover_coordination.agents.agent import Briefing
from rover_coordination.agents.sensorimotor import RoverGroup, Sensorimotor, View
from rover_coordination.agents.user import as_agent
from rover_coordination.errors import InputError
from rover_coordination.faults import DROPPED
from rover_coordination.settings.registry import AGENTS, SENSES, load
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.gossip import HEARING, Gossip, hear
from rover_coordination.sim.points import Points
from rover_coordination.sim.walls import create_walls
from rover_coordination.simd import Floats, Ints, compiled_for, entry, floats, ints, kernel


@kernel
def respond(
    motor: Any,
    agent: Any,
    gossip: Gossip,
    own: View,
    view: View,
    step: int,
    learn: bool,
    report: bool,
    act: bool,
) -> None:
    """Learn from the last step, report the controllers, sense, hear the neighbours', and move."""
    if learn:
        agent.learn(step - 1, own.evaluations)
    if report:
        agent.export(gossip.controllers[: motor.group.size])
        for rover in range(motor.group.size):
            gossip.sent[rover] = not own.faults[rover] & DROPPED
    if act:
        motor.sense(own, view, step)
        if gossip.enabled and step % gossip.window == HEARING:
            first, flags = motor.group.numbers[0], motor.team_health.flags
            hear(gossip, agent, own.rovers, first, view.rovers, flags)
        agent.act(step, motor.sensors, motor.outputs)
        motor.command(step)


_respond = entry(respond)


@entry
def _sense(motor: Sensorimotor, own: View, view: View, step: int) -> None:
    motor.sense(own, view, step)


@entry
def _command(motor: Sensorimotor, step: int) -> None:
    motor.command(step)


@entry
def _export(agent: Any, controllers: Floats) -> None:
    agent.export(controllers)


def agent_class(scenario: Scenario) -> Any:
    """A user's learner without `weight_count` has one of the simpler forms, and is wrapped."""
    found = load(AGENTS, scenario.learner)
    return found if hasattr(found, "weight_count") else as_agent(found)


@lru_cache(maxsize=1)
def weight_count(scenario: Scenario) -> int:
    return int(agent_class(scenario).weight_count(scenario))


@lru_cache(maxsize=1)
def _shared_walls(scenario: Scenario, poi_slots: int) -> Any:
    """For the rover nodes of one process, which are all told the same positions."""
    return create_walls(scenario)


class AgentRunner:
    """With a policy of n controllers, rover i starts from number i modulo n."""

    def __init__(
        self, scenario: Scenario, trial: int, rovers: range, policy: Floats | None
    ) -> None:
        group, self.weights = RoverGroup.create(scenario, trial, rovers), weight_count(scenario)
        if policy is not None and policy.shape[1] != self.weights:
            raise InputError(
                f"the controllers in {scenario.policy} do not fit this learner and symmetry"
            )
        start = None if policy is None else policy[group.numbers[: group.size] % len(policy)]
        self.agent = agent_class(scenario).create(scenario, group, start)
        senses = load(SENSES, scenario.sensor_kind).create(scenario, group.size)
        self.motor = Sensorimotor.create(scenario, group, senses)
        self.gossip = Gossip.create(scenario, self.weights)
        self.compiled = isinstance(self.agent, tuple) and getattr(self.agent, "compiled", True)
        self._first = rovers.start
        self._scenario = scenario

    @cached_property
    def _own(self) -> View:
        view, walls = blank_view(1), _shared_walls(self._scenario, self._scenario.poi_slots)
        walls = walls._replace(first=self._first) if walls.has_walls() else walls
        return view._replace(pois=view.pois.behind(walls))

    def with_walls(self, view: View, obstructed: Sequence[int]) -> View:
        """A rover node is told only where things are. `obstructed` is as in an Observation."""
        if not (walls := self._own.pois.walls).has_walls():
            return view
        shape = view.rovers.size, view.pois.size
        walls.obstruct(
            np.reshape(obstructed, shape)
            if len(obstructed) == math.prod(shape)
            else np.zeros(shape)
        )
        return view._replace(pois=view.pois.behind(walls))

    @cached_property
    def step_function(self) -> Any:
        """`respond` for these rovers. Reading this compiles it."""
        motor, view = self.motor, self._own
        if self.compiled:
            parts = motor, self.agent, self.gossip
            return partial(compiled_for(_respond, *parts, view, view, 0, True, True, True), *parts)
        sense = partial(compiled_for(_sense, motor, view, view, 0), motor)
        command = partial(compiled_for(_command, motor, 0), motor)
        called = SimpleNamespace(**motor._asdict(), sense=sense, command=command)
        return partial(respond, called, self.agent, self.gossip)

    def respond(self, own: View, view: View, briefing: Briefing, step: int, *duties: bool) -> bool:
        """`duties` are whether to learn, report and act. Returns whether the agent could."""
        ready = self.compiled or self.agent.brief(view, briefing)
        if ready:
            self.step_function(own, view, step, *duties)
        return ready

    def own_part(self, view: View) -> View:
        """For a runner of one rover."""
        own, me, pose, rovers = self._own, self._first, self._own.rovers, view.rovers
        pose.x[0], pose.y[0], pose.heading[0] = rovers.x[me], rovers.y[me], rovers.heading[me]
        own.faults[0], own.evaluations[0] = view.faults[me], view.evaluations[me]
        return own

    def take_gossip(self, senders: Ints, controllers: Floats) -> None:
        """Likewise. A whole team hears what it has reported itself."""
        self.gossip.sent.fill(0)
        self.gossip.sent[senders], self.gossip.controllers[senders, : self.weights] = 1, controllers

    def controllers(self) -> Floats:
        controllers = floats(self.motor.group.size, self.weights)
        _export(self.agent, controllers) if self.compiled else self.agent.export(controllers)
        return controllers[:, : self.weights]


def blank_view(rovers: int, pois: int = 1) -> View:
    return View(Points.create(rovers), Points.create(pois), ints(rovers), floats(rovers))
