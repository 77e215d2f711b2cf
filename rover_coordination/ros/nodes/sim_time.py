"""Simulated time, kept once for all the nodes of a process, since a fast clock is costly in Python."""

import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.clock import ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from rover_coordination.errors import InputError

SECOND = 10**9


@dataclass
class Timer:
    period: int  # nanoseconds
    callback: Callable[[], None]
    beat: int  # how many periods had passed at its last call

    def cancel(self) -> None:
        self.callback = lambda: None


class SimClock:
    """Timers run in the order of their making, at the first time heard in each of their periods."""

    def __init__(self) -> None:
        self._nanoseconds, self._timers = 0, list[Timer]()
        self.timers_run = True

    def follow(self, node: Node, topic: str) -> None:
        latest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(Clock, topic, self._hear, latest, raw=True)

    def _hear(self, data: bytes) -> None:
        """In CDR, whose second byte is odd for little-endian numbers."""
        seconds, nanoseconds = struct.unpack_from("<iI" if data[1] % 2 else ">iI", data, 4)
        now = seconds * SECOND + nanoseconds
        if now < self._nanoseconds:
            raise InputError("simulated time went back, so no pose can be trusted; launch again")
        self._nanoseconds = now
        for timer in self._timers if self.timers_run else ():
            if now // timer.period > timer.beat:
                timer.beat = now // timer.period
                timer.callback()

    def seconds(self) -> float:
        return self._nanoseconds / SECOND

    def now(self) -> Time:
        return Time(nanoseconds=self._nanoseconds, clock_type=ClockType.ROS_TIME)

    def every(self, seconds: float, callback: Callable[[], None]) -> Timer:
        period = round(seconds * SECOND)
        self._timers.append(Timer(period, callback, self._nanoseconds // period))
        return self._timers[-1]


class ClockListener(Node):
    """Follows another program's /clock."""

    def __init__(self, namespace: str) -> None:
        hidden = ["--ros-args", "-r", f"__node:=_clock_{os.getpid()}"]
        super().__init__("clock", namespace=f"/{namespace}", cli_args=hidden)
        for subscription in list(self.subscriptions):  # rclpy's own, if use_sim_time is set
            self.destroy_subscription(subscription)
        self.clock = SimClock()
        self.clock.follow(self, "/clock")

    def catch_up(self, executor: Any, wanted: Callable[[], bool]) -> None:
        """Wait for the next time on /clock, for as long as that is wanted. No node is ready yet."""
        before, self.clock.timers_run = self.clock.seconds(), False
        for attempt in range(10**9):
            executor.spin_once(0.1)
            if self.clock.seconds() > before or not wanted():
                break
            if attempt % 100 == 30:
                self.get_logger().info("waiting for /clock, since use_sim_time is true")
        self.clock.timers_run = True
