"""A laser scan as a few obstacles, and whether the laser can be relied on."""

import math
from collections.abc import Sequence

import numpy as np

from rover_coordination.safety.pose import Pose
from rover_coordination.safety.timing import Stamps
from rover_coordination.settings.robots import Profile

BEAMS, SECTORS = 120, 24  # of which the nearest return is kept: for the map, and for steering
RANGE_NOISE = 0.01  # metres
STALE_SCAN = 0.44  # seconds; a TurtleBot3 scans five times a second
SAME_VIEW = 0.1, 0.15  # metres and radians within which two scans may be equal


def nearest_points(
    profile: Profile,
    ranges: Sequence[float],
    first_angle: float,
    increment: float,
    limits: tuple[float, float],
) -> list[complex]:
    """The nearest return of each beam, by angle and in the base's frame, leaving out the robot's own body.

    NaN, inf and 0 are drivers' ways to say that a beam met nothing; -inf means too close (REP 117).
    """
    distances = np.array(ranges, float)
    distances[distances == -np.inf] = max(limits[0], 1e-3)
    yaw, (least, most) = math.radians(profile.scan_yaw_degrees), limits
    angles = first_angle + increment * np.arange(len(distances)) + yaw
    in_range = (distances > 0) & (distances >= least) & (distances <= most)
    valid = in_range & np.isfinite(distances + angles)
    points = profile.scan_x + distances[valid] * np.exp(1j * angles[valid])
    return _nearest_of_each(points[abs(points) > profile.radius + RANGE_NOISE], BEAMS)


def _nearest_of_each(points: np.ndarray, sectors: int) -> list[complex]:
    points = points[np.argsort(abs(points))]
    _, nearest = np.unique(np.floor(np.angle(points) / math.tau * sectors), return_index=True)
    return list(points[nearest].tolist())


class Laser:
    def __init__(self, topic: str | None) -> None:
        self._topic, self.stamps = topic, Stamps()
        self._points: list[complex] = []
        self._seen_from: Pose | None = None
        self._frozen = False

    def take(self, now: float, stamp: float, points: list[complex], pose: Pose | None) -> bool:
        """Returns whether the scan is a new one."""
        if not self.stamps.take(now, stamp):
            return False
        points = _nearest_of_each(np.array(points, complex), SECTORS)
        if pose and self._seen_from and points and points == self._points:
            self._frozen = not pose.near(self._seen_from, *SAME_VIEW)
        else:
            self._points, self._seen_from, self._frozen = points, pose, False
        return True

    def obstacles(self, pose: Pose) -> list[complex]:
        """On the map. A robot that had no pose during the scan has stood still since."""
        origin = self._seen_from = self._seen_from or pose
        return list(origin.carry(np.array(self._points, complex)).tolist())

    def nearest(self) -> float:
        """From the robot's centre."""
        return min(map(abs, self._points), default=math.inf)

    def failure(self, now: float) -> str:
        if self._topic is None:
            return ""
        if self.stamps.arrived == -math.inf:
            return (
                f"no laser scan on {self._topic}; without a lidar, put `scan: none` in its profile"
            )
        if self.stamps.late(now):
            return "its laser is late, or its clock was set back: in that case call put_back"
        if not self.stamps.fresh(now, STALE_SCAN):
            return "laser silent"
        return "its laser repeats an old scan" if self._frozen else ""
