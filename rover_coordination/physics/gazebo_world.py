"""A fleet on its floor as a Gazebo world, in SDF. Robot N's topics there begin with /robot_N."""

import math
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np

from rover_coordination.physics import chassis as build
from rover_coordination.physics.chassis import BEAMS, SCAN_RANGE, Chassis, Wheel
from rover_coordination.physics.scene import HEIGHT, solids
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.settings.obstacles import Obstacle

TIME_STEP = 0.01
POSE_RATE = 20
FASTEST = 10  # times real time. While it waits for the nodes, Gazebo loops at this pace too.
GREY, BLUE, WHITE = (0.5, 0.5, 0.5, 1), (0.1, 0.4, 0.8, 1), (0.9, 0.9, 0.9, 1)
type Frames = Callable[[int, str], str]  # the name in TF of a robot's odom, base_link or laser


def tag(kind: str, /, *children: Element, name: str = "", **values: Any) -> Element:
    """Each value becomes a child that holds it as text."""
    element = Element(kind, {"name": name} if name else {})
    element.extend(children)
    for key, value in values.items():
        element.append(child := Element(key))
        child.text = " ".join(map(str, np.ravel(value)))
    return element


def _with(element: Element, **attributes: str) -> Element:
    element.attrib |= attributes
    return element


def _system(name: str, *children: Element, **values: Any) -> Element:
    plugin = tag("plugin", *children, **values)
    plugin.set("name", f"gz::sim::systems::{name.title().replace('-', '')}")
    return _with(plugin, filename=f"gz-sim-{name}-system")


def world_text(scenario: LiveSettings, name: str, frames: Frames) -> str:
    dice, team = np.random.default_rng(scenario.seed), range(scenario.rovers)
    physics = tag("physics", max_step_size=TIME_STEP, real_time_factor=FASTEST)
    world = tag("world", _with(physics, type="ignored"), name=name)
    world.extend([_system("physics"), _system("scene-broadcaster"), _room(scenario)])
    if any(scenario.profile(number).scan for number in team):
        world.append(_system("sensors", render_engine="ogre2"))
    sun = tag("light", name="sun", pose=(0, 0, 10, 0, 0, 0), direction=(-0.4, 0.2, -0.9))
    world.append(_with(sun, type="directional"))
    for number, robot in enumerate(scenario.team):
        chassis = Chassis.create(scenario.profile(number))
        world.append(_robot(number, chassis, robot.start or (), chassis.tyre_radius(dice), frames))
    indent(document := _with(tag("sdf", world), version="1.10"))
    return tostring(document, "unicode")


def _pose(x: float, y: float, z: float, degrees: float = 0.0) -> tuple[float, ...]:
    return x, y, z, 0, 0, math.radians(degrees)


def _solid(name: str, shape: Element, pose: Any, colour: Any, *surface: Element) -> list[Element]:
    """A shape that bodies touch and, if it has a colour, that is seen."""
    parts = [tag("collision", tag("geometry", shape), *surface, name=name, pose=pose)]
    if colour:
        paint = tag("material", ambient=colour, diffuse=colour)
        parts.append(tag("visual", tag("geometry", shape), paint, name=f"{name}_look", pose=pose))
    return parts


def _friction(*children: Element, **values: Any) -> Element:
    return tag("surface", tag("friction", tag("ode", *children, **values)))


def _shape(solid: Obstacle) -> Element:
    if solid.radius:
        return tag("cylinder", radius=solid.radius, length=HEIGHT)
    return tag("box", size=(*solid.size, HEIGHT))


def _room(scenario: LiveSettings) -> Element:
    """The floor is drawn as large as the arena, and has no edge."""
    (left, bottom, right, top), size = scenario.floor, scenario.floor.size
    middle = _pose((left + right) / 2, (bottom + top) / 2, 0)
    parts = _solid("floor", tag("plane", normal=(0, 0, 1), size=size), middle, WHITE)
    for number, solid in enumerate(solids(scenario)):
        pose = _pose(solid.x, solid.y, HEIGHT / 2, solid.heading)
        parts += _solid(f"solid_{number}", _shape(solid), pose, GREY)
    return tag("model", tag("link", *parts, name="room"), name="room", static="true")


def _inertial(mass: float, moments: Any, ahead: float = 0.0) -> Element:
    inertia = tag("inertia", **dict(zip(("ixx", "iyy", "izz"), moments, strict=True)))
    return tag("inertial", inertia, mass=mass, pose=_pose(ahead, 0, 0))


def _robot(
    number: int, chassis: Chassis, start: tuple[float, ...], tyre: float, frames: Frames
) -> Element:
    """Its own origin is at the height of its axles."""
    name, profile, length = f"robot_{number}", chassis.profile, build.TOP - tyre / 2
    shell = tag("cylinder", radius=profile.radius, length=length)
    parts = _solid("shell", shell, _pose(0, 0, (length - tyre) / 2), BLUE)
    for count, (ahead, lift) in enumerate(chassis.casters):
        ball, place = tag("sphere", radius=tyre / 2), _pose(ahead, 0, lift - tyre / 2)
        parts += _solid(f"caster_{count}", ball, place, None, _friction(mu=0, mu2=0))
    if profile.scan:
        parts.append(_lidar(chassis, tyre, f"/{name}/scan", frames(number, "laser")))
    body = tag(
        "link", _inertial(chassis.mass, chassis.inertia, chassis.balance), *parts, name="body"
    )
    model = tag("model", body, name=name, pose=_pose(start[0], start[1], tyre, start[2]))
    for count, wheel in enumerate(chassis.wheels):
        model.extend(_wheel(count, chassis, wheel, tyre))
    wiring = {"topic": f"/{name}/cmd_vel", "odom_topic": f"/{name}/odom"}
    wiring |= {"frame_id": frames(number, "odom"), "child_frame_id": frames(number, "base_link")}
    model.append(_drive(chassis, odom_publish_frequency=POSE_RATE, **wiring))
    truth = {"publish_model_pose": "true", "publish_nested_model_pose": "true"}
    model.append(
        _system("pose-publisher", publish_link_pose="false", update_frequency=POSE_RATE, **truth)
    )
    return model


def _lidar(chassis: Chassis, tyre: float, topic: str, frame: str) -> Element:
    """From inside its robot's shell, it does not see that shell."""
    profile, (least, most) = chassis.profile, SCAN_RANGE
    beams = tag("horizontal", samples=BEAMS, min_angle=0, max_angle=math.tau * (1 - 1 / BEAMS))
    noise = tag("noise", type="gaussian", stddev=build.RANGE_NOISE)
    lidar = tag("lidar", tag("scan", beams), tag("range", min=least, max=most), noise)
    pose = _pose(profile.scan_x, 0, build.LIDAR_HEIGHT - tyre, profile.scan_yaw_degrees)
    about = {"topic": topic, "gz_frame_id": frame, "update_rate": build.SCAN_RATE}
    return _with(tag("sensor", lidar, name="lidar", pose=pose, **about), type="gpu_lidar")


def _wheel(count: int, chassis: Chassis, wheel: Wheel, tyre: float) -> list[Element]:
    (place, forward), name = wheel, f"wheel_{count}"
    axle = -forward.imag, forward.real, 0
    grip = _friction(mu=build.GRIP * bool(chassis.casters), mu2=build.GRIP, fdir1=axle)
    parts = _solid("tyre", tag("sphere", radius=tyre), _pose(0, 0, 0), None, grip)
    inertial = _inertial(chassis.wheel_mass, [chassis.wheel_inertia] * 3)
    link = tag("link", inertial, *parts, name=name, pose=_pose(place.real, place.imag, 0))
    joint = tag("joint", tag("axis", xyz=axle), name=f"axle_{count}", parent="body", child=name)
    return [link, _with(joint, type="revolute")]


def _drive(chassis: Chassis, **wiring: Any) -> Element:
    track, radius = 2 * chassis.wheels[0].place.imag, chassis.wheel_radius
    if chassis.casters:
        joints = {"left_joint": "axle_0", "right_joint": "axle_1"}
        # A period's change of speed, made in one time step, would skid the wheels.
        ramps = {
            "linear": chassis.profile.acceleration,
            "angular": chassis.profile.turn_acceleration,
        }
        for kind, most in ramps.items():
            wiring |= {f"max_{kind}_acceleration": most, f"min_{kind}_acceleration": -most}
        return _system(
            "diff-drive", wheel_separation=track, wheel_radius=radius, **joints, **wiring
        )
    # Omni wheels at 45 degrees turn as mecanum wheels do that are the root of two larger.
    corners = "front_left", "front_right", "back_left", "back_right"
    joints = {f"{corner}_joint": f"axle_{count}" for count, corner in enumerate(corners)}
    sizes = {"wheel_separation": track, "wheelbase": track, "wheel_radius": radius * 2**0.5}
    return _system("mecanum-drive", **sizes, **joints, **wiring)
