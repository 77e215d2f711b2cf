"""Follows a base on the map through TF, as AMCL and slam_toolbox publish it. Needs tf2_msgs."""

import math
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.serialization import deserialize_message

from rover_coordination.errors import InputError
from rover_coordination.ros.backends.real.base_topics import Base, on_floor, stamp_seconds
from rover_coordination.ros.nodes.node import LATCHED_HISTORY, best_effort
from rover_coordination.safety.frames import FrameTree, Link
from rover_coordination.safety.pose import Pose


class TfPose:
    """A robot has either a `tf` topic of its own with plain frames, or prefixed frames on /tf."""

    def __init__(self, node: Any, base: Base, alone: bool, now: Callable[[], float]) -> None:
        if not find_spec("tf2_msgs"):
            raise InputError("localization:=tf needs tf2_msgs, which comes with a ROS installation")
        from tf2_msgs.msg import TFMessage

        self._base, self._alone, self._now, self._type = base, alone, now, TFMessage
        self._trees = {topic: FrameTree() for topic in (base.topic("tf"), "/tf")}
        self.frame = ""  # the base's, as its odometry names it
        for topic in self._trees:
            for suffix, quality in (("", best_effort(100)), ("_static", LATCHED_HISTORY)):
                hear = partial(self._hear, topic, bool(suffix))
                node.create_subscription(TFMessage, topic + suffix, hear, quality, raw=True)

    def _names(self, topic: str) -> list[str]:
        """On /tf, a plain name could be any robot's."""
        frame, prefix = self.frame.lstrip("/"), self._base.name.strip("/")
        own = topic != "/tf" or self._alone or prefix in frame
        return [frame] * own + [f"{prefix}/{frame}"]

    def _hear(self, topic: str, static: bool, data: bytes) -> None:
        """/tf is busy with other robots, whose messages are not decoded."""
        tree = self._trees[topic]
        wanted = (frame for name in self._names(topic) for frame in tree.lineage(name))
        if static or any(frame != "map" and frame.encode() in data for frame in wanted):
            for each in deserialize_message(data, self._type).transforms:
                pose = on_floor(each.transform.translation, each.transform.rotation)
                heard_at = math.inf if static else self._now()
                link = Link(each.header.frame_id, pose, stamp_seconds(each), heard_at)
                tree.take(each.child_frame_id, link)

    def locate(self) -> tuple[float, Pose] | None:
        """The stamp and the pose."""
        trees, now = self._trees.items(), self._now()
        found = (tree.locate(now, name) for topic, tree in trees for name in self._names(topic))
        return next(filter(None, found), None)

    @property
    def advice(self) -> str:
        frame, topics = self.frame or "the base's frame", " or ".join(self._trees)
        return f"no current transform from map to {frame} on {topics}"
