"""The body and wheels that both simulators give a profile. Places are complex: ahead + j left."""

import cmath
import math
from typing import NamedTuple, Self

import numpy as np

from rover_coordination.settings.robots import Profile

DENSITY = 30.0  # kg per square metre of footprint, which makes a Burger 1 kg
GRIP = 1.0  # the tyres' coefficient of friction
TYRE_ERROR = 0.5  # the standard deviation of the tyres' size, as a share of `odom_drift`
LIDAR_HEIGHT, TOP = 0.17, 0.2  # metres, alike for all, so that every lidar sees every robot
BEAMS, SCAN_RATE, SCAN_RANGE, RANGE_NOISE = 360, 5, (0.12, 8.0), 0.005


class Wheel(NamedTuple):
    place: complex
    forward: complex  # the way that it rolls


class Chassis(NamedTuple):
    """A cylinder of the profile's radius, on two wheels and a caster, or on four omni wheels."""

    profile: Profile
    wheels: tuple[Wheel, ...]  # left before right, front before back
    casters: tuple[tuple[float, float], ...]  # how far ahead, and how far off the floor
    balance: float  # how far ahead the centre of mass is

    @classmethod
    def create(cls, profile: Profile) -> Self:
        radius = profile.radius
        if profile.drive == "holonomic":
            corners = (cmath.rect(0.7 * radius, n * math.pi / 4) for n in (1, -1, 3, -3))
            wheels = [Wheel(at, at / abs(at) * math.copysign(1, at.imag) * -1j) for at in corners]
            return cls(profile, tuple(wheels), (), 0.0)
        wheels = [Wheel(side * 0.7j * radius, 1) for side in (1, -1)]
        casters = (-0.7 * radius, 0.0), (0.7 * radius, 0.002)  # the second keeps it from tipping
        return cls(profile, tuple(wheels), casters, -0.15 * radius)

    @property
    def wheel_radius(self) -> float:
        """What the base's firmware takes it to be. The centre of mass is as high."""
        return min(0.3 * self.profile.radius, TOP / 2)

    def tyre_radius(self, dice: np.random.Generator) -> float:
        """What it really is."""
        return self.wheel_radius * math.exp(dice.normal(0, TYRE_ERROR * self.profile.odom_drift))

    @property
    def mass(self) -> float:
        return DENSITY * math.pi * self.profile.radius**2

    @property
    def inertia(self) -> tuple[float, float, float]:
        """A disc's, about the axes ahead, left and up."""
        tilting = self.mass * self.profile.radius**2 / 4
        return 1.1 * tilting, 1.1 * tilting, 2 * tilting

    @property
    def wheel_mass(self) -> float:
        return self.mass / 20

    @property
    def wheel_inertia(self) -> float:
        return 0.4 * self.wheel_mass * self.wheel_radius**2

    def gearing(self) -> np.ndarray:
        """From the speeds ahead, left and round to the wheels' rates."""
        rows = [(way.real, way.imag, (at.conjugate() * way).imag) for at, way in self.wheels]
        return np.array(rows) / self.wheel_radius
