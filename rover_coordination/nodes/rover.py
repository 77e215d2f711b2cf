"""One rover: an observation comes in, and its own sensors and controller make a command."""

import os
import socket
from functools import lru_cache
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.serialization import deserialize_message

from rover_coordination.core.gossip import plausible
from rover_coordination.core.points import Points
from rover_coordination.errors import InputError
from rover_coordination.live.mind import Mind, View
from rover_coordination.msg import Observation, Report
from rover_coordination.nodes.base import LATEST, LINGER, SwarmNode, sequence
from rover_coordination.nodes.wire import PLANAR_TWIST, Stamp
from rover_coordination.results.folder import read_policy
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import COMPILED


class RoverNode(SwarmNode):
    topic, frame = "rover_{}/cmd_vel", "rover_{}/base_link"

    def __init__(self, scenario: Scenario, number: int) -> None:
        self._policy = read_policy(scenario)
        self.number, self.mind = number, self.new_mind(scenario, number)
        super().__init__(f"rover_{number}", scenario, start_parameter_services=False)
        self._sizes = scenario.rovers, scenario.pois, len(self.mind.controller)
        self.report = Report(rover=number, host=socket.gethostname(), pid=os.getpid())
        self.report.compiled = COMPILED
        template = TwistStamped()
        template.header.frame_id = self.frame.format(number)
        self._write_command = PLANAR_TWIST.writer(template)
        self._listeners_checked = 0
        self.commands = self.create_publisher(TwistStamped, self.topic.format(number), 1)
        self.reports = self.create_publisher(Report, "world/reports", 2)
        self.create_subscription(Observation, "world/observation", self._observe, LATEST, raw=True)

    def _observe(self, data: bytes) -> None:
        seen, view = decode(data, *self._sizes)
        if not self.agrees_with_world(seen):
            return
        if seen.finished:
            self.leave_after(LINGER)
        if view is None:
            if not seen.finished:
                self.warn("ignoring a malformed observation")
            return
        if seen.run != self.report.run:
            self.join(seen.run)
        if self.is_new(seen):
            self.mind.respond(seen.step, view, act=not seen.finished)
        if seen.step == self.mind.step:
            self.answer(seen, view)

    def new_mind(self, scenario: Scenario, number: int) -> Mind:
        return Mind(scenario, number, self._policy)

    def join(self, run: str) -> None:
        self.mind, self.report.run = self.new_mind(self.scenario, self.number), run

    def is_new(self, seen: Observation) -> bool:
        return bool(seen.step > self.mind.step)

    def answer(self, seen: Observation, view: View) -> None:
        """A repeated observation gets the same answer again, which makes up for a lost message."""
        if self.scenario.reports_at(seen.step):
            self.report.pool = self.mind.pool
            self.report.step, self.report.weights = seen.step, sequence(self.mind.controller)
            self.reports.publish(self.report)
        if not seen.finished:
            self.send((seen.stamp.sec, seen.stamp.nanosec), self.velocity(view))

    def velocity(self, view: View) -> complex:
        """Metres per second, ahead and to the left, that make the move in one step."""
        return complex(*self.mind.move) * (
            self.scenario.metres_per_unit / self.scenario.seconds_per_step
        )

    def send(self, stamp: Stamp, velocity: complex) -> None:
        self.command = self._write_command(stamp, velocity.real, velocity.imag)
        if self.may_send():
            self.commands.publish(self.command)

    def may_send(self) -> bool:
        """A simulated rover's commands pass no guard, so they must never reach a base."""
        count = self.commands.get_subscription_count()
        if count != self._listeners_checked:
            listeners = _nodes(self.get_subscriptions_info_by_topic(self.commands.topic_name))
            if len(listeners) < count or any("UNKNOWN" in name for _, name in listeners):
                return False  # not yet known; the observation will be repeated
            self._refuse_bases(set(listeners) - {(self.get_namespace(), "simulator")})
            self._listeners_checked = count
        return True

    def _refuse_bases(self, listeners: set[tuple[str, str]]) -> None:
        own = self.commands.topic_name.rpartition("/")[0]
        odometers = _nodes(self.get_publishers_info_by_topic(f"{own}/odom"))
        for namespace, name in listeners:
            if namespace == own or (namespace, name) in odometers:
                raise InputError(
                    f"the node {name} listens on {own}/cmd_vel and looks like a real base; "
                    "simulate under another namespace, or drive it with backend:=real"
                )


def _nodes(endpoints: list[Any]) -> list[tuple[str, str]]:
    return [(each.node_namespace, each.node_name) for each in endpoints]


@lru_cache(maxsize=1)
def decode(data: bytes, rovers: int, pois: int, weights: int) -> tuple[Observation, View | None]:
    """Rovers that share a process get the same bytes, and decode them once."""
    seen = deserialize_message(data, Observation)
    per_rover = [seen.rover_x, seen.rover_y, seen.rover_heading, seen.evaluations or seen.rover_x]
    per_poi = [seen.poi_x, seen.poi_y, seen.poi_value]
    lengths = [len(field) for field in (*per_rover, seen.faults, *per_poi)]
    if seen.step < 0 or lengths != [rovers] * 5 + [pois] * 3:
        return seen, None
    if not all(plausible(np.array(fields)).all() for fields in (per_rover, per_poi)):
        return seen, None
    team, places = Points.create(rovers), Points.create(pois)
    team.x[:rovers], team.y[:rovers], team.heading[:rovers] = per_rover[:3]
    places.x[:pois], places.y[:pois], places.value[:pois] = per_poi
    senders, batch = np.array(seen.gossip_senders), np.array(seen.gossip_weights)
    if len(batch) != len(senders) * weights:
        senders, batch = senders[:0], batch[:0]
    batch = batch.reshape(len(senders), weights)
    sound = plausible(batch) & (senders >= 0) & (senders < rovers)
    faults, evaluations = np.array(seen.faults), np.array(seen.evaluations)
    ordered = seen.team_version, seen.seen, seen.choice
    return seen, View(team, places, faults, evaluations, senders[sound], batch[sound], *ordered)
