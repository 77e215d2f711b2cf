"""`rovers doctor`: looks at a fleet before it moves. It only listens."""

import math
import os
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rclpy
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import LaserScan

from rover_coordination.msg import Report, RobotState, Traffic
from rover_coordination.ros.backends.real import guard_is_here
from rover_coordination.ros.backends.real.base_topics import (
    FIX_TYPE,
    Base,
    laser_points,
    planar,
    stamp_seconds,
)
from rover_coordination.ros.backends.real.motors import service_type
from rover_coordination.ros.backends.real.tf_pose import TfPose
from rover_coordination.ros.nodes.host import create_executor, start_ros
from rover_coordination.ros.nodes.node import LATCHED, best_effort
from rover_coordination.ros.process.fingerprint import fingerprint, mismatch
from rover_coordination.safety.laser import STALE_SCAN
from rover_coordination.safety.pose import ORIGIN, Pose
from rover_coordination.safety.scan_match import matcher_of
from rover_coordination.safety.timing import STALE
from rover_coordination.settings.rules import crowding
from rover_coordination.settings.scenario import Scenario

LARGEST_SKEW = 0.25
NODE_TOPICS = {
    "world": (Traffic, "world/traffic"),
    "guard": (RobotState, "world/robots"),
    "rover node": (Report, "world/reports"),
}
type Heard = list[tuple[float, Any]]


def examine(scenario: Scenario, seconds: float) -> list[str]:
    """Returns the problems found."""
    start_ros(scenario)
    node = rclpy.create_node(f"doctor_{os.getpid()}", namespace=f"/{scenario.namespace}")
    node.set_parameters([Parameter("use_sim_time", value=scenario.use_sim_time)])
    bases = [Base(scenario, number) for number in range(scenario.rovers)]
    heard: dict[str, Heard] = {}

    def note(topic: str, message: Any) -> None:
        if now := node.get_clock().now().nanoseconds / 1e9:  # 0 until /clock is heard
            heard.setdefault(topic, []).append((now, message))

    for base in bases:
        node.create_subscription(
            base.pose_type, base.pose, partial(note, base.pose), best_effort(10)
        )
        if base.scan:
            node.create_subscription(
                LaserScan, base.scan, partial(note, base.scan), best_effort(10)
            )
        if base.fix:
            node.create_subscription(FIX_TYPE, base.fix, partial(note, base.fix), LATCHED)
    tf = [
        TfPose(node, base, len(bases) == 1, time.monotonic)
        for base in bases
        if scenario.localization == "tf"
    ]
    for kind, topic in NODE_TOPICS.values():
        node.create_subscription(kind, topic, partial(note, topic), best_effort(100))
    executor, end = create_executor(), time.monotonic() + seconds
    executor.add_node(node)
    while time.monotonic() < end:
        executor.spin_once(0.1)
        for base, follower in zip(bases, tf, strict=False):
            follower.frame = heard[base.odom][-1][1].child_frame_id if base.odom in heard else ""
    nodes, problems, poses = node.get_node_names_and_namespaces(), [], []
    for number, base in enumerate(bases):
        found = [*_pose_problems(node, base, heard), *_command_problems(node, base)]
        found += _laser_problems(node, base, heard, scenario.safety_margin)
        if not node.count_publishers(base.pose) and not node.count_subscribers(base.cmd_vel):
            found = [f"missing: nothing publishes {base.pose} or listens on {base.cmd_vel}"]
        guards = nodes.count((f"guard_{number}", f"/{scenario.namespace}"))
        if guards > 1 or not (guards or guard_is_here(scenario, number)):
            found.append(
                f"it needs one guard on board, and has {guards}: see `rovers guard --help`"
            )
        if tf:
            _, pose = tf[number].locate() or (0, None)
            found += [tf[number].advice] * (pose is None)
        else:
            absolute = heard.get(base.fix or base.pose) if scenario.localization != "odom" else None
            pose = planar(absolute[-1][1]) if absolute else None
        found += _map_problems(scenario, base, pose, number, heard.get(base.scan or "", []))
        problems += [f"{base.name}: {problem}" for problem in found]
        poses.append(pose)
    executor.shutdown()
    rclpy.shutdown()
    return [*problems, *crowding(scenario, poses), *_settings_problems(scenario, heard)]


def _settings_problems(scenario: Scenario, heard: dict[str, Heard]) -> Iterator[str]:
    """Each node is held against the world's, or without one against the doctor's own settings."""
    said = {
        (kind, getattr(message, "rover", 0)): message.settings
        for kind, (_, topic) in NODE_TOPICS.items()
        for _, message in heard.get(topic, [])
        if message.settings
    }
    own = fingerprint(scenario, learns=False)
    for (kind, number), settings in said.items():
        standard = own if kind == "world" else said.get(("world", 0), own)
        if differing := mismatch(standard, settings):
            name = "the world" if kind == "world" else f"the {kind} of rover_{number}"
            yield f"{name} was given other settings: {differing}"


def _pose_problems(node: Any, base: Base, heard: dict[str, Heard]) -> Iterator[str]:
    publishers, messages = node.get_publishers_info_by_topic(base.pose), heard.get(base.pose, [])
    if len(publishers) > 1:
        yield f"{len(publishers)} publishers on {base.pose}: two robots or simulators share that name"
    if base.fix and base.fix not in heard:
        yield f"no {base.fix}: AMCL needs an initial pose, and a transient local QoS"
    if len(messages) < 2:
        kinds = ", ".join({each.topic_type for each in publishers}) or "nothing"
        yield f"no {base.pose_type.__name__} arrives on {base.pose}, where there is {kinds}"
        return
    (first, _), (arrived, last) = messages[0], messages[-1]
    if (interval := (arrived - first) / (len(messages) - 1)) > STALE / 2:
        yield f"{base.pose} comes at {1 / interval:.1f} Hz, and the guard needs {2 / STALE:.0f}"
    if not math.isfinite(sum(planar(last))):
        yield f"{base.pose} holds a pose that is not finite"
    skew = max(stamp_seconds(message) - at for at, message in messages)
    if abs(skew) > LARGEST_SKEW:
        yield f"clock skew of {skew:+.2f} s against this computer, or its poses arrive that late: run chrony"


def _laser_problems(node: Any, base: Base, heard: dict[str, Heard], margin: float) -> Iterator[str]:
    lasers = [
        topic
        for topic, kinds in node.get_topic_names_and_types()
        if "sensor_msgs/msg/LaserScan" in kinds
        and topic.startswith(f"{base.topic('')}/")
        and node.count_publishers(topic)
    ]
    scans = heard.get(base.scan or "", [])
    if not scans and lasers:
        yield f"its laser is on {', '.join(lasers)}, and it hears none: check `scan` in its profile"
    elif base.scan and len(scans) < 2:
        yield f"no LaserScan arrives on {base.scan}; without a lidar, put `scan: none` in its profile"
    if len(scans) < 2:
        return
    if (interval := (scans[-1][0] - scans[0][0]) / (len(scans) - 1)) > STALE_SCAN * 0.75:
        yield f"{base.scan} comes at {1 / interval:.1f} Hz, which is too slow for the guard"
    nearest = max(min(map(abs, laser_points(base, scan)), default=math.inf) for _, scan in scans)
    if nearest < base.profile.radius + margin:
        yield f"its laser sees something {nearest:.2f} m away; if that is the robot, raise `radius`"


def _map_problems(
    scenario: Scenario, base: Base, pose: Pose | None, number: int, scans: Heard
) -> Iterator[str]:
    """A robot on odometry claims to be on its start mark."""
    if scenario.localization == "odom":
        x, y, degrees = scenario.team[number].start or ORIGIN
        pose = Pose(x, y, math.radians(degrees))
    if scenario.map and pose and math.isfinite(sum(pose)) and scans:
        matcher = matcher_of(scenario.room.walls)
        if all(
            matcher.misfits(pose, np.array(laser_points(base, scan), complex))
            for _, scan in scans[-4:]
        ):
            heading = f"{math.degrees(pose.heading):.0f} degrees"
            yield f"its scan does not fit the map at ({pose.x:.2f}, {pose.y:.2f}) m, facing {heading}"


def _command_problems(node: Any, base: Base) -> Iterator[str]:
    heard = base.twists_heard(node)
    if not heard:
        yield f"nothing listens on {base.cmd_vel}"
    elif base.twist not in heard:
        taken = heard.pop().__name__
        yield f"wrong Twist type: the base takes {taken}; put `twist: {taken}` in its profile"
    for listener in node.get_subscriptions_info_by_topic(base.cmd_vel):
        if listener.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
            yield f"QoS: {listener.node_name} wants transient local commands, and ours are volatile"
    for rival in node.get_publishers_info_by_topic(base.cmd_vel):
        if (
            not rival.node_name.startswith(("guard_", "brake_"))
            and rival.node_name != base.profile.teleop
        ):
            yield f"{rival.node_name} also publishes on {base.cmd_vel}, and could overrule a stop"
    try:
        base.estop and service_type(node, base.estop)
    except ImportError as error:
        yield f"install {error.name}, so that an e-stop can use {base.estop}"
