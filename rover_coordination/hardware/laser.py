"""A laser scan as a few obstacles."""

import math
from collections.abc import Sequence

import numpy as np

from rover_coordination.settings.robots import Profile

SECTORS = 24


def nearest_points(
    profile: Profile,
    ranges: Sequence[float],
    first_angle: float,
    increment: float,
    limits: tuple[float, float],
) -> list[complex]:
    """The nearest return of each sector, in the base's frame.

    NaN, inf and 0 are drivers' ways to say that a beam met nothing; -inf means too close (REP 117).
    """
    distances = np.array(ranges, float)
    distances[distances == -np.inf] = max(limits[0], 1e-3)
    angles = (
        first_angle + increment * np.arange(len(distances)) + math.radians(profile.scan_yaw_degrees)
    )
    valid = (
        (distances > 0)
        & (distances >= limits[0])
        & (distances <= limits[1])
        & np.isfinite(distances + angles)
    )
    points = profile.scan_x + distances[valid] * np.exp(1j * angles[valid])
    points = points[np.argsort(abs(points))]
    _, nearest = np.unique(np.floor(np.angle(points) / math.tau * SECTORS), return_index=True)
    return list(points[nearest])
