"""Runs Gazebo and ros_gz_bridge, and steps Gazebo through the bridge, one period at a time."""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml
from ament_index_python import get_package_prefix
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from ros_gz_interfaces.srv import ControlWorld
from sensor_msgs.msg import LaserScan

from rover_coordination.errors import InputError
from rover_coordination.physics.chassis import SCAN_RATE
from rover_coordination.physics.gazebo_world import TIME_STEP, world_text
from rover_coordination.ros.backends.physics.simulator import (
    DISCOVERY,
    SimulatorNode,
    frame_of,
    true_poses,
)
from rover_coordination.ros.backends.real.base_topics import Base, stamp_seconds
from rover_coordination.ros.nodes.node import LATEST
from rover_coordination.ros.process.terminal import has_display
from rover_coordination.safety.timing import PERIOD
from rover_coordination.settings.scenario import Scenario

GZ_TYPES = {Twist: "Twist", Odometry: "Odometry", PoseStamped: "Pose", LaserScan: "LaserScan"}
OLDEST = {Odometry: 1.5 * PERIOD, PoseStamped: 1.5 * PERIOD, LaserScan: 1 / SCAN_RATE + 2 * PERIOD}
MOTORS = "motors"  # a topic per robot: the speeds that its firmware wants


class GazeboNode(SimulatorNode):
    """Gazebo's drives have no command timeout, so commands reach them through our firmware."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._world = f"rovers_{os.getpid()}"
        self._control = self.create_client(ControlWorld, f"/world/{self._world}/control")
        self._motors = [self.create_publisher(Twist, base.topic(MOTORS), 1) for base in self.bases]
        self._greeting: Any = None
        self._stepping = False
        self._good_until: dict[str, float] = {}  # per sensor that has been heard
        for number, base in enumerate(self.bases):
            for kind, topic, _ in _sensors(number, base):
                self.create_subscription(kind, topic, partial(self._hear, topic), LATEST)
        self._folder, self._programs = TemporaryDirectory(), dict[str, subprocess.Popen[bytes]]()
        self.every(DISCOVERY, self._watch, wall=True)

    def ready(self) -> None:
        world, topics = (Path(self._folder.name, name) for name in ("world.sdf", "bridge.yaml"))
        world.write_text(
            world_text(self.scenario, self._world, lambda n, part: frame_of(self.bases[n], part))
        )
        topics.write_text(yaml.safe_dump(bridged_topics(self.bases)))
        bridge = Path(get_package_prefix("ros_gz_bridge"), "lib/ros_gz_bridge/parameter_bridge")
        service = f"{self._control.srv_name}@ros_gz_interfaces/srv/ControlWorld"
        for_ros = ["-p", f"config_file:={topics}", "-r", f"__ns:={self.get_namespace()}"]
        self._run("ros_gz_bridge", bridge, service, "--ros-args", *for_ros, "--log-level", "warn")
        headless = ["--headless-rendering"] * (not has_display())
        self._run("Gazebo", "gz", "sim", "-s", *headless, world)
        if has_display() and self.scenario.gui is not False:
            self._run("window", "gz", "sim", "-g")

    def _run(self, name: str, *command: str | Path) -> None:
        """On loopback, apart from any other Gazebo, and ending with this process whatever befalls it."""
        environment = os.environ | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": self._world}
        environment.pop("GZ_RELAY", None)
        self._programs[name] = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command], env=environment, process_group=0
        )

    def _watch(self) -> None:
        """Once Gazebo answers, and until a sensor is heard, periods go by the wall clock."""
        for name, program in self._programs.items():
            if name != "window" and program.poll() is not None:
                raise InputError(f"{name} has ended with status {program.returncode}")
        if self._good_until:
            return
        if self._stepping:
            self._end_period()
        elif self._greeting and self._greeting.done():
            self.advance(np.zeros((len(self.bases), 3)))
        elif self._control.service_is_ready():
            self._greeting = self._step(0)

    def _step(self, seconds: float) -> Any:
        request = ControlWorld.Request()
        request.world_control.pause = True
        request.world_control.multi_step = round(seconds / TIME_STEP)
        return self._control.call_async(request)

    def advance(self, speeds: np.ndarray) -> None:
        for publisher, speed in zip(self._motors, speeds.tolist(), strict=True):
            twist = Twist()
            twist.linear.x, twist.linear.y, twist.angular.z = speed
            publisher.publish(twist)
        self._step(PERIOD)
        self._stepping = True

    def _hear(self, topic: str, message: Any) -> None:
        if not (self._stepping or self.periods):  # a lidar may scan once before the first step
            return
        self._good_until[topic] = stamp_seconds(message) + OLDEST[type(message)]
        if self._stepping and min(self._good_until.values()) >= (self.periods + 1) * PERIOD:
            self._end_period()

    def _end_period(self) -> None:
        self._stepping = False
        self.publish_time()

    def close(self) -> None:
        for program in self._programs.values():
            program.kill()  # they hold nothing to save
            program.wait()
        self._folder.cleanup()


def _sensors(number: int, base: Base) -> list[tuple[Any, str, str]]:
    """Each one's type, and its topics in ROS and in Gazebo."""
    name = f"robot_{number}"
    sensors = [(PoseStamped, topic, f"/model/{name}/pose") for topic in true_poses(base)]
    sensors.append((Odometry, base.odom, f"/{name}/odom"))
    return sensors + ([(LaserScan, base.scan, f"/{name}/scan")] if base.scan else [])


def bridged_topics(bases: list[Base]) -> list[dict[str, str]]:
    """The bridge's configuration."""
    return [
        {
            "ros_topic_name": ros_topic,
            "gz_topic_name": gz_topic,
            "ros_type_name": f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}",
            "gz_type_name": f"gz.msgs.{GZ_TYPES[kind]}",
            "direction": "ROS_TO_GZ" if kind is Twist else "GZ_TO_ROS",
        }
        for number, base in enumerate(bases)
        for kind, ros_topic, gz_topic in (
            (Twist, base.topic(MOTORS), f"/robot_{number}/cmd_vel"),
            *_sensors(number, base),
        )
    ]
