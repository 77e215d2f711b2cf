"""What the physics simulators' nodes share: the bases' commands, and a clock that waits."""

import math
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from rover_coordination.errors import InputError
from rover_coordination.physics.firmware import Firmware
from rover_coordination.ros.backends.real.base_topics import Base, planar
from rover_coordination.ros.backends.strangers import Listeners
from rover_coordination.ros.nodes.node import LATEST, SwarmNode, time_of
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.timing import PERIOD
from rover_coordination.settings.scenario import Scenario

TRUTH = "ground_truth"  # a PoseStamped under each robot's namespace
DISCOVERY = 2.0  # seconds before the first period, in which any real base on this computer is found


class SimulatorNode(SwarmNode):
    """A period's time is published after its sensors' messages, and so is heard after them.

    It runs every node's timers. This node is made last, so its own timer, which begins the next
    period, comes last. A slow computer thus makes a slow run, and never a late message.
    """

    learns = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__("simulator", scenario)
        self.bases = [Base(scenario, number) for number in range(scenario.rovers)]
        self.periods = 0  # that have been published
        self._firmware = Firmware([base.profile for base in self.bases])
        self._listeners = [Listeners(self, base.cmd_vel, base.odom) for base in self.bases]
        self._awaited = {"nodes"}  # what the next period waits for
        self._times = self.create_publisher(Clock, "clock", 1)
        self.sim_time.follow(self, "clock")
        for number, base in enumerate(self.bases):
            self.create_subscription(base.twist, base.cmd_vel, partial(self._take, number), 1)
        if scenario.localization not in ("odom", "pose") and find_spec("tf2_msgs"):
            self._publish_frames()
        self.every(PERIOD, partial(self._proceed, "nodes"))
        if scenario.speed < math.inf:
            self.every(PERIOD / scenario.speed, partial(self._proceed, "speed"), wall=True)

    def _take(self, number: int, message: Any) -> None:
        twist = message.twist if isinstance(message, TwistStamped) else message
        self._firmware.take(number, (twist.linear.x, twist.linear.y, twist.angular.z))

    def _proceed(self, arrived: str) -> None:
        self._awaited.discard(arrived)
        if not self._awaited:
            self._awaited = {"nodes", "speed"} if self.scenario.speed < math.inf else {"nodes"}
            self.advance(self._firmware.advance(PERIOD))

    def advance(self, speeds: np.ndarray) -> None:
        """Simulate one period, and call `publish_time` once its sensors' messages are out."""
        raise NotImplementedError

    def publish_time(self) -> None:
        if self.count_publishers(self._times.topic_name) > 1:
            raise InputError(
                f"another simulator publishes {self._times.topic_name}; "
                "stop it, or choose another namespace or ROS_DOMAIN_ID"
            )
        for base, listeners in zip(self.bases, self._listeners, strict=True):
            listeners.all_known(self.count_subscribers(base.cmd_vel))
        self.periods += 1
        self._times.publish(Clock(clock=time_of(self.periods, PERIOD)))

    def _publish_frames(self) -> None:
        """What a localizer that the user runs needs in TF: the odometry, and the lidar's place."""
        from tf2_msgs.msg import TFMessage

        from rover_coordination.ros.nodes.transforms import link

        publisher = self.create_publisher(TFMessage, "/tf", 100)

        def relay(base: Base, odometry: Odometry) -> None:
            header, body, profile = odometry.header, odometry.child_frame_id, base.profile
            mount = Pose(profile.scan_x, 0.0, math.radians(profile.scan_yaw_degrees))
            links = [link(header.frame_id, body, header.stamp, planar(odometry))]
            links.append(link(body, frame_of(base, "laser"), header.stamp, mount))
            publisher.publish(TFMessage(transforms=links))

        for base in self.bases:
            self.create_subscription(Odometry, base.odom, partial(relay, base), LATEST)


def frame_of(base: Base, part: str) -> str:
    return base.topic(part).lstrip("/")


def true_poses(base: Base) -> list[str]:
    """The topics that carry a robot's true pose. With `localization:=pose`, one is motion capture's."""
    return [base.topic(TRUTH), *[base.pose] * (base.pose != base.odom)]
