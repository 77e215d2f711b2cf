"""A fleet on its floor in MuJoCo: wheel speeds go in, and poses, odometry and scans come out."""

import math
from typing import Any

import mujoco
import numpy as np
from scipy.linalg import block_diag

from rover_coordination.physics import chassis as build
from rover_coordination.physics.chassis import BEAMS, SCAN_RANGE, Chassis
from rover_coordination.physics.scene import HEIGHT, solids
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.settings.obstacles import Obstacle

TIME_STEP = 0.01
MOTOR_LAG = 0.01  # seconds, of the wheels' speed control
STIFF = {"solref": [2 * TIME_STEP, 1], "solimp": [0.99, 0.999, 0.001, 0.5, 2]}
SEEN_BY_LIDAR = np.array([1, 0, 0, 0, 0, 0], np.uint8)  # a flag per group of shapes
Shape = mujoco.mjtGeom


class MujocoFloor:
    """Poses are rows of x, y and heading. Odometry starts at zero, as a base's does."""

    def __init__(self, scenario: LiveSettings) -> None:
        self._dice, spec = np.random.default_rng(scenario.seed), _empty_floor()
        self._team = [Chassis.create(scenario.profile(n)) for n in range(scenario.rovers)]
        for solid in solids(scenario):
            _add_solid(spec, solid)
        bodies = [
            _add_robot(spec, chassis, robot.start or (), chassis.tyre_radius(self._dice))
            for chassis, robot in zip(self._team, scenario.team, strict=True)
        ]
        self.model = model = spec.compile()
        self.data, self._bodies = mujoco.MjData(model), [body.id for body in bodies]
        self._free = model.jnt_qposadr[model.body_jntadr[self._bodies], None] + np.arange(7)
        self._axles = model.jnt_qposadr[model.actuator_trnid[:, 0]]
        self._gearing = block_diag(*(chassis.gearing() for chassis in self._team))
        self._encoders = np.linalg.pinv(self._gearing)
        self._drift = np.array([[chassis.profile.odom_drift] for chassis in self._team])
        self.odometry, self.speeds = np.zeros((2, scenario.rovers, 3))
        mujoco.mj_forward(model, self.data)

    @property
    def poses(self) -> np.ndarray:
        x, y, _, w, _, _, z = self.data.qpos[self._free].T
        return np.column_stack([x, y, np.angle((w + 1j * z) ** 2)])

    def advance(self, speeds: np.ndarray, seconds: float) -> None:
        """The motors reach these speeds, ahead, left and round, by the end of this time."""
        data, steps = self.data, round(seconds / TIME_STEP)
        angles, change = data.qpos[self._axles], self._gearing @ speeds.ravel() - data.ctrl
        for _ in range(steps):
            data.ctrl += change / steps
            mujoco.mj_step(self.model, data)
        rolled = (self._encoders @ (data.qpos[self._axles] - angles)).reshape(-1, 3)
        self.speeds = rolled / seconds
        self._count(rolled + self._slip(rolled))

    def _slip(self, rolled: np.ndarray) -> np.ndarray:
        """A floor is never as even as MuJoCo's. This error adds to that of the contacts."""
        driven = np.hypot(rolled[:, 0], rolled[:, 1])
        variances = np.column_stack([driven, driven, driven + abs(rolled[:, 2])])
        return np.asarray(self._drift * np.sqrt(variances) * self._dice.normal(size=rolled.shape))

    def _count(self, rolled: np.ndarray) -> None:
        ahead, left, turn = rolled.T
        way = (ahead + 1j * left) * np.exp(1j * (self.odometry[:, 2] + turn / 2))
        self.odometry += np.column_stack([way.real, way.imag, turn])

    def scan(self, robot: int) -> np.ndarray:
        """Ranges all round, counter-clockwise from the lidar's own front; inf for no return."""
        profile, (x, y, heading) = self._team[robot].profile, self.poses[robot]
        place = complex(x, y) + profile.scan_x * np.exp(1j * heading)
        angles = heading + np.radians(profile.scan_yaw_degrees + np.arange(BEAMS) * 360 / BEAMS)
        beams = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(BEAMS)])
        ranges, (least, most) = np.zeros(BEAMS), SCAN_RANGE
        mujoco.mj_multiRay(
            self.model,
            self.data,
            pnt=np.array([place.real, place.imag, build.LIDAR_HEIGHT]),
            vec=beams.ravel(),
            geomgroup=SEEN_BY_LIDAR,
            flg_static=True,
            bodyexclude=self._bodies[robot],
            geomid=np.zeros(BEAMS, np.int32),
            dist=ranges,
            normal=None,
            nray=BEAMS,
            cutoff=most,
        )
        ranges[(ranges < 0) | (ranges > most)] = np.inf
        ranges[ranges < least] = -np.inf
        return (ranges + self._dice.normal(0, build.RANGE_NOISE, BEAMS)).astype(np.float32)


def _empty_floor() -> Any:
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.cone = TIME_STEP, mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.integrator, spec.option.impratio = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, 10
    _add_running_gear(spec.worldbody, name="floor", type=Shape.mjGEOM_PLANE, size=[0, 0, 1])
    return spec


def _add_running_gear(body: Any, **shape: Any) -> None:
    """A shape that no lidar sees, and that touches only what a pair of contacts names."""
    body.add_geom(contype=0, conaffinity=0, group=1, **shape)


def _turned(degrees: float) -> list[float]:
    return [math.cos(math.radians(degrees) / 2), 0, 0, math.sin(math.radians(degrees) / 2)]


def _add_solid(spec: Any, solid: Obstacle) -> None:
    half = [solid.radius, HEIGHT / 2, 0] if solid.radius else np.array([*solid.size, HEIGHT]) / 2
    spec.worldbody.add_geom(
        type=Shape.mjGEOM_CYLINDER if solid.radius else Shape.mjGEOM_BOX,
        size=half,
        pos=[solid.x, solid.y, HEIGHT / 2],
        quat=_turned(solid.heading),
    )


def _add_robot(spec: Any, chassis: Chassis, start: tuple[float, ...], tyre: float) -> Any:
    """Its own origin is at the height of its axles."""
    body = spec.worldbody.add_body(pos=[*start[:2], tyre], quat=_turned(start[2]))
    body.add_freejoint()
    body.explicitinertial, body.ipos = True, [chassis.balance, 0, 0]
    body.mass, body.inertia = chassis.mass, chassis.inertia
    half = (build.TOP - tyre / 2) / 2
    shell = {"size": [chassis.profile.radius, half, 0], "pos": [0, 0, half - tyre / 2]}
    body.add_geom(type=Shape.mjGEOM_CYLINDER, **shell, friction=[0.3, 0, 0], priority=1, **STIFF)
    for ahead, lift in chassis.casters:
        caster = {"size": [tyre / 2, 0, 0], "pos": [ahead, 0, lift - tyre / 2]}
        _put_on_floor(spec, body, caster, condim=1)
    for place, forward in chassis.wheels:
        _add_wheel(spec, body.add_body(pos=[place.real, place.imag, 0]), chassis, forward, tyre)
    return body


def _add_wheel(spec: Any, wheel: Any, chassis: Chassis, forward: complex, tyre: float) -> None:
    name, axle = f"axle_{len(spec.joints)}", np.array([-forward.imag, forward.real, 0])
    # A gearbox adds the motor's inertia, and keeps a light wheel's contact from being soft.
    rotor = chassis.mass * tyre**2 / 4
    wheel.add_joint(name=name, axis=axle, armature=rotor)
    wheel.explicitinertial, wheel.ipos = True, [0, 0, 0]
    wheel.mass, wheel.inertia = chassis.wheel_mass, [chassis.wheel_inertia] * 3
    motor = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    motor.set_to_velocity(kv=rotor / MOTOR_LAG)
    shape: dict[str, Any] = {"size": [tyre, 0, 0]}
    sideways = build.GRIP
    if not chassis.casters:  # a capsule's first direction of friction is along its axis
        shape |= {"type": Shape.mjGEOM_CAPSULE, "fromto": np.r_[axle, -axle] * tyre / 100}
        sideways = 0.001
    _put_on_floor(spec, wheel, shape, condim=3, friction=[sideways, build.GRIP, 0, 0, 0])


def _put_on_floor(spec: Any, body: Any, shape: dict[str, Any], **contact: Any) -> None:
    name = f"support_{len(spec.pairs)}"
    _add_running_gear(body, name=name, **shape)
    spec.add_pair(geomname1="floor", geomname2=name, **contact, **STIFF)
