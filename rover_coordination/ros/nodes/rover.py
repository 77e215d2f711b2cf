"""One rover: an observation comes in, and its own sensors and agent make a command."""

import os
import socket
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.serialization import deserialize_message

from rover_coordination.agents.agent import Briefing
from rover_coordination.agents.runner import AgentRunner, blank_view
from rover_coordination.agents.sensorimotor import View
from rover_coordination.msg import Observation, Report, Team
from rover_coordination.results.folder import read_policy
from rover_coordination.ros.nodes.cdr import PLANAR_TWIST
from rover_coordination.ros.nodes.node import LATCHED, LATEST, LINGER, SwarmNode, sequence
from rover_coordination.ros.nodes.parameter_services import LARGE_TEAM
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.gossip import HEARING
from rover_coordination.sim.plausibility import plausible
from rover_coordination.simd import COMPILED, Floats, Ints


class RoverOutput:
    """A backend's part of a rover node. As it is, it publishes the move in the rover's own frame."""

    topic, frame = "rover_{}/cmd_vel", "rover_{}/base_link"

    def __init__(self, node: "RoverNode") -> None:
        self.node, template = node, TwistStamped()
        template.header.frame_id = node.frame(self.frame.format(node.number))
        self.write = PLANAR_TWIST.writer(template)
        self.commands = node.create_publisher(TwistStamped, self.topic.format(node.number), 1)

    def join(self, run: str) -> None:
        """When the node has made a new agent for a run."""

    def is_new(self, step: int) -> bool:
        return step > self.node.step

    def send(self, seen: Observation, velocity: complex) -> None:
        """In metres per second, ahead and to the left."""
        stamp = seen.stamp.sec, seen.stamp.nanosec
        self.commands.publish(self.write(stamp, velocity.real, velocity.imag))

    def finish(self) -> None:
        self.node.leave_after(LINGER)


class Decoded(NamedTuple):
    """An observation that has been checked."""

    view: View
    briefing: Briefing
    senders: Ints
    controllers: Floats  # (senders, weights)


class RoverNode(SwarmNode):
    def __init__(self, scenario: Scenario, number: int, output: type[RoverOutput]) -> None:
        self.number, self._policy = number, read_policy(scenario)
        self._begin(scenario)
        super().__init__(f"rover_{number}", scenario, scenario.rovers < LARGE_TEAM)
        self.sizes = scenario.rovers, scenario.steerable().poi_slots, self.runner.weights
        self._report = Report(rover=number, host=socket.gethostname(), pid=os.getpid())
        self._report.compiled, self._team = COMPILED, Team()
        self.reports = self.create_publisher(Report, "world/reports", 2)
        self._output = output(self)
        self.create_subscription(Observation, "world/observation", self.observe, LATEST, raw=True)
        if scenario.task_entry.learner:
            self.create_subscription(
                Team, "world/team", lambda team: setattr(self, "_team", team), LATCHED
            )

    def _begin(self, scenario: Scenario) -> None:
        self.runner = AgentRunner(
            scenario.steerable(), 0, range(self.number, self.number + 1), self._policy
        )
        self.step, _ = -1, self.runner.step_function

    def observe(self, data: bytes) -> None:
        seen, decoded = decode(data, *self.sizes)
        if not self.agrees_with_world(seen):
            return
        if seen.finished:
            self._output.finish()
        if decoded is None:
            if not seen.finished:
                self.warn("ignoring a malformed observation")
            return
        if seen.run != self._report.run:
            self._begin(self.scenario)
            self._report.run = seen.run
            self._output.join(seen.run)
        if self._output.is_new(seen.step):
            self._respond(seen, *decoded)
        if seen.step == self.step:
            self._answer(seen)

    def _respond(
        self, seen: Observation, view: View, briefing: Briefing, senders: Ints, controllers: Floats
    ) -> None:
        runner, step = self.runner, seen.step
        own, view = runner.own_part(view), runner.with_walls(view, seen.obstructed)
        if step % runner.gossip.window == HEARING:
            runner.take_gossip(senders, controllers)
        if (
            briefing.team_version
            and self._team.run == seen.run
            and self._team.version >= briefing.team_version
        ):
            briefing = briefing._replace(team=(self._team.description, self._team.weights))
        reports = self.scenario.reports_at(step) or seen.finished
        if runner.respond(
            own, view, briefing, step, bool(seen.evaluations), reports, not seen.finished
        ):
            self.step = step
            if reports:
                self._report.step, self._report.pool = (
                    step,
                    getattr(runner.agent, "choices", [0])[0],
                )
                self._report.weights = sequence(runner.gossip.controllers[0, : runner.weights])

    def _answer(self, seen: Observation) -> None:
        """A repeated observation gets the same answer again, which makes up for a lost message."""
        scenario, moves = self.scenario, self.runner.motor.moves
        if scenario.reports_at(seen.step) or seen.finished:
            self.reports.publish(self._report)
        if not seen.finished:
            scale = scenario.metres_per_unit / scenario.seconds_per_step
            self._output.send(seen, complex(moves.item(0, 0), moves.item(1, 0)) * scale)


@lru_cache(maxsize=1)
def decode(
    data: bytes, rovers: int, most_pois: int, weights: int
) -> tuple[Observation, Decoded | None]:
    """Rovers that share a process get the same bytes, and decode them once."""
    seen = deserialize_message(data, Observation)
    per_rover = [seen.rover_x, seen.rover_y, seen.rover_heading, seen.evaluations or seen.rover_x]
    per_poi = [seen.poi_x, seen.poi_y, seen.poi_value]
    lengths = [len(field) for field in (*per_rover, seen.faults, *per_poi)]
    pois = len(seen.poi_x)
    if seen.step < 0 or not 0 < pois <= most_pois or lengths != [rovers] * 5 + [pois] * 3:
        return seen, None
    if not all(plausible(np.array(fields)).all() for fields in (per_rover, per_poi)):
        return seen, None
    team, places, faults, evaluations = view = blank_view(rovers, pois)
    team.x[:rovers], team.y[:rovers], team.heading[:rovers], evaluations[:rovers] = per_rover
    places.x[:pois], places.y[:pois], places.value[:pois] = per_poi
    places.value[pois:], faults[:rovers] = 0, seen.faults
    briefing = Briefing(seen.episode, seen.team_version, seen.seen, seen.choice)
    return seen, Decoded(view, briefing, *_gossip(seen, rovers, weights))


def _gossip(seen: Observation, rovers: int, weights: int) -> tuple[Ints, Floats]:
    """The senders whose controllers are sound, and those controllers."""
    count = len(seen.gossip_senders)
    if not count or len(seen.gossip_weights) != count * weights:
        return np.zeros(0, np.int32), np.zeros((0, weights), np.float32)
    senders, batch = (
        np.array(seen.gossip_senders),
        np.reshape(seen.gossip_weights, (count, weights)),
    )
    sound = plausible(batch) & (senders >= 0) & (senders < rovers)
    return senders[sound], batch[sound]
