"""A robot's pose in the map frame, from odometry, motion capture or AMCL."""

import cmath
import math
from collections import deque
from typing import NamedTuple

STALE = 0.35  # seconds: with one control period, a stop is then commanded within 0.5
JUMP = 0.3  # metres, beyond what the robot could have driven


class Pose(NamedTuple):
    x: float
    y: float
    heading: float

    def then(self, step: "Pose") -> "Pose":
        """Where a step given in this pose's own frame ends."""
        end = complex(self.x, self.y) + complex(step.x, step.y) * cmath.exp(1j * self.heading)
        return Pose(end.real, end.imag, math.remainder(self.heading + step.heading, math.tau))

    def inverse(self) -> "Pose":
        return Pose(0, 0, -self.heading).then(Pose(-self.x, -self.y, 0))


class Localizer:
    """Readings are in their source's frame, and `frame` is that frame's pose on the map.

    Age counts from when a reading arrived, so no two clocks have to agree.
    """

    def __init__(self, source: str, max_speed: float) -> None:
        self._source, self._max_speed = source, max_speed
        self.frame = Pose(0, 0, 0) if source == "pose" else None
        self._history: deque[tuple[float, Pose]] = deque(maxlen=200)
        self._arrived = -math.inf
        self._fix: tuple[float, Pose] | None = None

    def take(self, now: float, stamp: float, reading: Pose) -> bool:
        """Returns False if odometry has jumped, as it does when a base restarts."""
        if not math.isfinite(sum(reading)):
            self._arrived = -math.inf
            return True
        steady = True
        if self._history:
            last_stamp, last = self._history[-1]
            if stamp and stamp == last_stamp:
                return True  # a repeat says nothing new
            possible = JUMP + 2 * self._max_speed * min(now - self._arrived, 1.0)
            steady = self._source == "pose" or math.dist(last[:2], reading[:2]) <= possible
        self._history.append((stamp, reading))
        self._arrived = now
        if self._fix:
            self.take_fix(*self._fix)
        return steady

    def take_fix(self, stamp: float, pose: Pose) -> None:
        """AMCL speaks only after moving, so odometry carries its last word forward."""
        self._fix = None if self._history else (stamp, pose)
        if self._history:
            _, reading = min(self._history, key=lambda entry: abs(entry[0] - stamp))
            self.frame = pose.then(reading.inverse()) if math.isfinite(sum(pose)) else None

    def anchor(self, pose: Pose) -> None:
        """Take it that the robot is at `pose` now."""
        self.frame = pose.then(self._history[-1][1].inverse())

    def fresh(self, now: float) -> bool:
        return now - self._arrived <= STALE

    def pose(self, now: float) -> Pose | None:
        return self.frame.then(self._history[-1][1]) if self.frame and self.fresh(now) else None

    def source_time(self, now: float) -> float:
        """What the source's own clock reads, or 0 if that is unknown."""
        known = self.fresh(now) and self._history[-1][0]
        return self._history[-1][0] + now - self._arrived if known else 0.0
