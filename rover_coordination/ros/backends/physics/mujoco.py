"""MuJoCo's robots on their profiles' topics."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from rover_coordination.physics.chassis import BEAMS, SCAN_RANGE, SCAN_RATE
from rover_coordination.physics.mujoco_floor import MujocoFloor
from rover_coordination.ros.backends.physics.simulator import (
    DISCOVERY,
    SimulatorNode,
    frame_of,
    true_poses,
)
from rover_coordination.ros.backends.real.base_topics import Base
from rover_coordination.ros.nodes.cdr import PLANAR_ODOMETRY, Layout, Stamp
from rover_coordination.ros.nodes.node import sequence, stamp_of
from rover_coordination.safety.timing import PERIOD
from rover_coordination.settings.scenario import Scenario

PLANAR_POSE = Layout(1, "<2d 24x 2d")  # position.x, position.y, orientation.z, orientation.w


class MujocoNode(SimulatorNode):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._floor = MujocoFloor(scenario)
        self._sensors = [Sensors(self, base) for base in self.bases]

    def ready(self) -> None:
        self._start = self.every(DISCOVERY, self._begin, wall=True)

    def _begin(self) -> None:
        self._start.cancel()
        self.advance(np.zeros((len(self.bases), 3)))

    def advance(self, speeds: np.ndarray) -> None:
        floor, periods = self._floor, self.periods + 1
        floor.advance(speeds, PERIOD)
        stamp = stamp_of(periods, PERIOD)
        states = zip(
            floor.poses.tolist(), floor.odometry.tolist(), floor.speeds.tolist(), strict=True
        )
        for number, (sensors, state) in enumerate(zip(self._sensors, states, strict=True)):
            sensors.publish_motion(stamp, *state)
            if sensors.scans and (periods + number) % round(1 / SCAN_RATE / PERIOD) == 0:
                sensors.publish_scan(stamp, floor.scan(number))
        self.publish_time()


class Sensors:
    """One robot's publishers."""

    def __init__(self, node: SimulatorNode, base: Base) -> None:
        odometry, pose = Odometry(child_frame_id=frame_of(base, "base_link")), PoseStamped()
        odometry.header.frame_id, pose.header.frame_id = frame_of(base, "odom"), "map"
        self._write_odometry = PLANAR_ODOMETRY.writer(odometry)
        self._write_pose = PLANAR_POSE.writer(pose)
        self._odometry = node.create_publisher(Odometry, base.odom, 1)
        self._poses = [node.create_publisher(PoseStamped, topic, 1) for topic in true_poses(base)]
        self.scans: Any = base.scan and node.create_publisher(LaserScan, base.scan, 1)
        self._scan = LaserScan(angle_increment=math.tau / BEAMS, scan_time=1 / SCAN_RATE)
        self._scan.angle_max = math.tau - self._scan.angle_increment
        self._scan.range_min, self._scan.range_max = SCAN_RANGE
        self._scan.header.frame_id = frame_of(base, "laser")

    def publish_motion(
        self, stamp: Stamp, pose: list[float], odometry: list[float], speeds: list[float]
    ) -> None:
        self._odometry.publish(self._write_odometry(stamp, *_flat(*odometry), *speeds))
        for publisher in self._poses:
            publisher.publish(self._write_pose(stamp, *_flat(*pose)))

    def publish_scan(self, stamp: Stamp, ranges: np.ndarray) -> None:
        scan = self._scan
        scan.header.stamp.sec, scan.header.stamp.nanosec = stamp
        scan.ranges = sequence(ranges)
        self.scans.publish(scan)


def _flat(x: float, y: float, heading: float) -> tuple[float, ...]:
    return x, y, math.sin(heading / 2), math.cos(heading / 2)
