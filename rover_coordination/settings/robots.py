"""Robot profiles, and the robots of a fleet. Units are metres, seconds and radians unless named."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rover_coordination.errors import InputError
from rover_coordination.settings import values
from rover_coordination.settings.files import locate, read_yaml, shipped
from rover_coordination.settings.values import Kind, choice, entries, number, text

MOST_ROBOTS = 1000


class Profile(NamedTuple):
    name: str
    drive: str
    radius: float
    max_speed: float
    max_turn_rate: float
    acceleration: float  # at least this, in braking too
    turn_acceleration: float
    command_timeout: float  # after which the base stops by itself; inf if it never does
    twist: str
    reverse: bool = True
    noise: float = 0.05  # in simulation: the largest relative error of a wheel speed
    odom_drift: float = 0.002  # odometry's typical error after 1 m or 1 rad; see safety/drift.py
    cmd_vel: str = "cmd_vel"
    odom: str = "odom"
    pose: str = "pose"
    scan: str | None = "scan"  # None if it has no lidar
    scan_x: float = 0.0  # how far ahead of the base's centre the lidar is
    scan_yaw_degrees: float = 0.0
    estop: str | None = None  # a service that cuts its motors
    teleop: str | None = None  # a node of its own that advertises cmd_vel, and is silent when idle


class Robot(NamedTuple):
    namespace: str
    robot: Profile | None  # None is the ideal rover, or until resolved the fleet's `robot`
    start: tuple[float, ...] | None  # x, y, heading in degrees


def _topic(name: str, value: Any) -> str:
    typed = text(name, value).rstrip("/")
    if len(typed) > 150 or not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", typed, re.ASCII):
        raise values.refusal(name, "a ROS name such as tb3_0 or platform/odom", value)
    return typed


def _optional_topic(name: str, value: Any) -> str | None:
    return None if value is None or text(name, value).lower() == "none" else _topic(name, value)


_FIELDS = {
    "name": text,
    "drive": choice("differential", "holonomic").parse,
    "radius": number(0.01, 10).parse,
    "max_speed": number(0.01, 20).parse,
    "max_turn_rate": number(0.05, 20).parse,
    "acceleration": number(0.01, 100).parse,
    "turn_acceleration": number(0.05, 100).parse,
    "command_timeout": number(0.1, 60, none=math.inf).parse,
    "twist": choice("Twist", "TwistStamped", by_distribution="TwistStamped").parse,
    "reverse": values.SWITCH.parse,
    "noise": number(0, 0.3).parse,
    "odom_drift": number(0, 0.3).parse,
    "cmd_vel": _topic,
    "odom": _topic,
    "pose": _topic,
    "scan": _optional_topic,
    "scan_x": number(-10, 10).parse,
    "scan_yaw_degrees": number(-360, 360).parse,
    "estop": _optional_topic,
    "teleop": _optional_topic,
}


def _profile(name: str, value: Any) -> Profile | None:
    """`ideal`, a shipped name, a file, or a mapping, which may be `based_on` a shipped profile."""
    if isinstance(value, Profile):
        return value
    label = "custom"
    if not isinstance(value, Mapping):
        if text(name, value).lower() == "ideal":
            return None
        path = locate("robot", text(name, value), "robots")
        label, value = path.stem, read_yaml(path)
    given = entries("profile field", value, [*_FIELDS, "based_on"])
    if "based_on" in given:
        base = choice(*shipped("robots")).parse("based_on", given.pop("based_on"))
        given = read_yaml(locate("robot", base, "robots")) | given
    required = [field for field in _FIELDS if field not in Profile._field_defaults]
    given = entries("profile field", {"name": label} | given, _FIELDS, required)
    return Profile(**{field: _FIELDS[field](field, typed) for field, typed in given.items()})


def _robots(name: str, value: Any) -> tuple[Robot, ...]:
    if value == "":
        return ()
    if not isinstance(value, list | tuple) or len(value) > MOST_ROBOTS:
        raise InputError(f"{name} must be {ROBOTS.valid}, with at most {MOST_ROBOTS:,} entries")
    robots: list[Robot] = []
    for index, given in enumerate(value):
        if not isinstance(given, Robot):
            fields = entries("robot field", given, Robot._fields)
            start = fields.get("start")
            if start is not None:
                start = (*values.numbers("start", start, values.COORDINATE, 2, 3), 0.0)[:3]
            namespace = _topic("namespace", fields.get("namespace", f"rover_{index}"))
            given = Robot(namespace, _profile("robot", fields.get("robot", "ideal")), start)
        if given.start and abs(given.start[2]) < 6.3 and given.start[2] % 1:
            raise InputError(
                f"start headings are in degrees, and {given.start[2]} looks like radians"
            )
        if given.namespace.lstrip("/") in [robot.namespace.lstrip("/") for robot in robots]:
            raise InputError(f"two robots have the namespace {given.namespace}")
        robots.append(given)
    return tuple(robots)


def plain_profile(profile: Profile | None) -> Any:
    """Written out whole, so that a stored run does not depend on any profile's file."""
    if profile is None:
        return "ideal"
    fields = profile._asdict().items()
    return {name: "none" if value in (None, math.inf) else value for name, value in fields}


def plain_robots(robots: tuple[Robot, ...]) -> list[dict[str, Any]]:
    return [
        {"namespace": robot.namespace}
        | ({"robot": plain_profile(robot.robot)} if robot.robot else {})
        | ({"start": list(robot.start)} if robot.start else {})
        for robot in robots
    ]


PROFILE = Kind(_profile, f"ideal, {', '.join(shipped('robots'))}, or a YAML file", plain_profile)
ROBOTS = Kind(
    _robots, "a list like [{namespace: tb3_0, robot: leo, start: [x, y, degrees]}]", plain_robots
)
