"""How a real base appears on ROS: its topics, its Twist type and its pose messages."""

import math
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry

from rover_coordination.safety.laser import nearest_points
from rover_coordination.safety.pose import Pose
from rover_coordination.settings.groups import LiveSettings

TWISTS = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
FIX_TYPE = PoseWithCovarianceStamped


class Base:
    def __init__(self, scenario: LiveSettings, number: int) -> None:
        self.name, self.profile = scenario.team[number].namespace, scenario.profile(number)
        self._swarm = scenario.namespace
        profile, tracked = self.profile, scenario.localization == "pose"
        self.cmd_vel, self.odom = self.topic(profile.cmd_vel), self.topic(profile.odom)
        self.scan = profile.scan and self.topic(profile.scan)
        self.estop = profile.estop and self.topic(profile.estop)
        self.pose = self.topic(profile.pose) if tracked else self.odom
        self.pose_type = PoseStamped if tracked else Odometry
        self.fix = self.topic("amcl_pose") if scenario.localization == "amcl" else None
        self.twist = TWISTS[f"geometry_msgs/msg/{self.profile.twist}"]

    def topic(self, topic: str) -> str:
        """A part that starts with a slash stands for itself."""
        whole = ""
        for part in filter(None, (self._swarm, self.name, topic)):
            whole = part if part.startswith("/") else f"{whole}/{part}"
        return whole

    def twists_heard(self, node: Any) -> set[Any]:
        """The types that something listens for on cmd_vel."""
        listeners = node.get_subscriptions_info_by_topic(self.cmd_vel)
        return {TWISTS[each.topic_type] for each in listeners if each.topic_type in TWISTS}

    def connect(self, node: Any) -> Any:
        """A publisher of the type that the base listens for, or None while it is not there.

        A process cannot change that type afterwards.
        """
        heard = self.twists_heard(node)
        if heard and self.twist not in heard:
            (self.twist,) = heard
            node.warn(f"{self.cmd_vel} takes {self.twist.__name__}, unlike its profile; using that")
        return node.create_publisher(self.twist, self.cmd_vel, 1) if heard else None


def stamp_seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def laser_points(base: Base, scan: Any) -> list[complex]:
    limits = scan.range_min, scan.range_max
    return nearest_points(base.profile, scan.ranges, scan.angle_min, scan.angle_increment, limits)


def planar(message: Any) -> Pose:
    """Of Odometry, PoseStamped or PoseWithCovarianceStamped. A null orientation gives NaN."""
    pose = getattr(message.pose, "pose", message.pose)
    return on_floor(pose.position, pose.orientation)


def on_floor(place: Any, q: Any) -> Pose:
    sin, cos = 2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
    return Pose(place.x, place.y, math.atan2(sin, cos) if sin or cos else math.nan)
