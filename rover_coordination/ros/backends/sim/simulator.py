"""The kinematic simulator: every rover's cmd_vel in; odom and clock out."""

import math
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from rover_coordination.faults import DROPPED, REVERSED, SKEWED
from rover_coordination.msg import Observation, Tick
from rover_coordination.ros.nodes.cdr import PLANAR_ODOMETRY, PLANAR_TWIST
from rover_coordination.ros.nodes.node import LATEST, LINGER, SwarmNode, stamp_of, time_of
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.robot_drive import create_drive, move
from rover_coordination.sim.world import create_world
from rover_coordination.simd import Doubles, compiled_for, floats


class SimulatorNode(SwarmNode):
    """Takes a step once the world has announced it and every rover that counts has answered."""

    def __init__(self, scenario: Scenario) -> None:
        world = create_world(scenario, 0)
        self._rovers, self._drive = world.rovers, create_drive(scenario, world)
        self._moves = floats(2, scenario.rovers)
        self._move = compiled_for(move, self._drive, self._rovers, self._moves, 0)
        super().__init__("simulator", scenario)
        self._step, self._stamp = 0, (0, 0)
        self._seen: Observation | None = None
        self._awaited = set(range(scenario.rovers))
        self._tick, self._episode = Tick(), -1
        self._ticks = self.create_publisher(Tick, "simulator/tick", 1)
        self._clock_publisher = self.create_publisher(Clock, "clock", 1)
        self._odometry: list[bytes] = []
        self._odometry_publishers, self._odometry_writers = [], []
        for number in range(scenario.rovers):
            name = f"rover_{number}"
            template = Odometry(child_frame_id=self.frame(f"{name}/base_link"))
            template.header.frame_id = self.frame(f"{name}/odom")
            self._odometry_writers.append(PLANAR_ODOMETRY.writer(template))
            self._odometry_publishers.append(self.create_publisher(Odometry, f"{name}/odom", 1))
            obey = partial(self._command, number)
            self.create_subscription(TwistStamped, f"{name}/cmd_vel", obey, LATEST, raw=True)
        if find_spec("tf2_msgs"):
            from rover_coordination.ros.backends.sim.transforms import Transforms

            transforms = Transforms(self, scenario.rovers)
            self.every(0.05, lambda: transforms.publish(self._stamp_now(), self._poses()))
        self.create_subscription(Observation, "world/observation", self._observe, LATEST)

    def _observe(self, seen: Observation) -> None:
        if not self.agrees_with_world(seen):
            return
        if seen.finished:
            self.leave_after(LINGER)
        elif seen.step == self._step - 1:
            self._publish()
        elif seen.step == self._step:
            rovers, size = self._rovers, self._rovers.size
            if seen.episode != self._episode:  # a task may move its rovers between episodes
                rovers.x[:size], rovers.y[:size] = seen.rover_x, seen.rover_y
                rovers.heading[:size] = seen.rover_heading
            self._seen, self._episode = seen, seen.episode
            self._dropped = {n for n, flags in enumerate(seen.faults) if flags & DROPPED}
            self._excused = self._dropped.union(seen.overdue)
            self._advance_if_ready()

    def _command(self, number: int, command: bytes) -> None:
        velocity = PLANAR_TWIST.read(command, self._stamp)
        if velocity is None or number not in self._awaited:
            return
        scenario = self.scenario
        scale, most = scenario.seconds_per_step / scenario.metres_per_unit, 2 * scenario.max_move
        if math.isfinite(sum(velocity)):
            for axis, speed in enumerate(velocity):
                self._moves[axis, number] = min(max(speed * scale, -most), most)
        self._awaited.remove(number)
        self._advance_if_ready()

    def _advance_if_ready(self) -> None:
        if self._seen is None or not self._awaited <= self._excused:
            return
        # A faulty drive may turn a diagonal move onto an axis, where it exceeds max_move.
        sound = np.flatnonzero(np.asarray(self._seen.faults) & (REVERSED | SKEWED) == 0)
        most = np.float32(self.scenario.max_move)
        self._moves[:, sound] = self._moves[:, sound].clip(-most, most)
        if self._dropped:
            self._moves[:, list(self._dropped)] = 0
        before = self._poses()
        self._move(self._drive, self._rovers, self._moves, self._step)
        self._tick = Tick(step=self._step, silent=sorted(self._awaited - self._dropped))
        self._step, self._seen = self._step + 1, None
        self._stamp = stamp_of(self._step, self.scenario.seconds_per_step)
        self._awaited = set(range(self.scenario.rovers))
        self._write_odometry(before, self._poses())
        self._moves.fill(0)
        self._publish()

    def _poses(self) -> Doubles:
        """(3, rovers): x and y in metres, and heading."""
        rovers = self._rovers
        poses = np.array([rovers.x, rovers.y, rovers.heading], float)[:, : rovers.size]
        poses[:2] = self.scenario.to_metres(*poses[:2])
        return poses

    def _write_odometry(self, before: Doubles, after: Doubles) -> None:
        (x, y, heading), (dx, dy, turn) = after, after - before
        turn = (turn + np.pi) % math.tau - np.pi
        # A twist is in the rover's own frame. A base turns as it goes, and the ideal rover first.
        travel = (dx + 1j * dy) * np.exp(-1j * (heading - self.scenario.physical * turn / 2))
        speeds = np.array([travel.real, travel.imag, turn])
        speeds /= self.scenario.seconds_per_step
        rows = np.array([x, y, np.sin(heading / 2), np.cos(heading / 2), *speeds]).T.tolist()
        writers = zip(self._odometry_writers, rows, strict=True)
        self._odometry = [write(self._stamp, *row) for write, row in writers]

    def _publish(self) -> None:
        for publisher, message in zip(self._odometry_publishers, self._odometry, strict=False):
            publisher.publish(message)
        self._ticks.publish(self._tick)
        if self._clock_publisher.get_subscription_count() and self._owns_clock():
            self._clock_publisher.publish(Clock(clock=self._stamp_now()))

    def _owns_clock(self) -> bool:
        """This searches the whole graph."""
        return bool(self.count_publishers(self._clock_publisher.topic_name) < 2)

    def _stamp_now(self) -> Any:
        return time_of(self._step, self.scenario.seconds_per_step)
