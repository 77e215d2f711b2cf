"""How far a pose that comes from odometry alone may be from the truth.

With k for a profile's `odom_drift`, each metre driven adds a variance of k^2 to each axis of the
position, and each metre or radian adds as much to the heading. The wheels' size is wrong by k / 2
too, which scales every distance and turn alike. An error of heading costs nothing on the spot, and
grows with the distance from where it arose.
"""

import math
from collections.abc import Sequence

from rover_coordination.safety.pose import Pose
from rover_coordination.settings.groups import RobotSettings

DEVIATIONS = 3.0  # standard ones, in an uncertainty
WHEEL_SIZE = 0.5  # its error, as a share of k
TOLERANCE = 0.25  # a score counts as true while the uncertainty is this share of `min_distance`
WORTH_SAVING = 2.0  # metres and radians


class Drift:
    """Its sums run from when the pose was last known. They are in the odometry's frame, for k = 1."""

    def __init__(self, scenario: RobotSettings, number: int, saved: Sequence[complex]) -> None:
        self._rate = scenario.profile(number).odom_drift
        self._limit = TOLERANCE * scenario.min_distance * scenario.metres_per_unit
        self.restart(saved)

    def restart(self, saved: Sequence[complex] = ()) -> None:
        """From a pose that is known, or else from an earlier guard's `saved`."""
        sums = list(saved) or [0j] * 6
        self._lever, self._per_size = sums[4:]
        self._heading_variance, self._variance, self._net_turn, self.uncertainty = (
            each.real for each in sums[:4]
        )
        self.saved, self._unsaved = tuple(saved), 0.0

    def follow(self, before: Pose, after: Pose) -> None:
        """Take a step of the odometry. The uncertainty, in metres, never shrinks."""
        way, held = after.place - before.place, self.failure()
        turn = math.remainder(after.heading - before.heading, math.tau)
        driven = abs(way)
        self._heading_variance += driven + abs(turn)
        # The lever sums each part of the heading's variance, times the way from where it arose.
        swing = 2 * (way.conjugate() * self._lever).real + self._heading_variance * driven**2
        self._variance += 2 * driven + swing
        self._lever += self._heading_variance * way
        self._net_turn += turn
        self._per_size += way * complex(1, self._net_turn)
        deviation = math.sqrt(self._variance + abs(WHEEL_SIZE * self._per_size) ** 2)
        self.uncertainty = max(self.uncertainty, DEVIATIONS * self._rate * deviation)
        self._unsaved += driven + abs(turn)
        if self._unsaved > WORTH_SAVING or self.failure() != held:
            sums = self._heading_variance, self._variance, self._net_turn, self.uncertainty
            self.saved, self._unsaved = (*sums, self._lever, self._per_size), 0.0

    def failure(self) -> str:
        """A robot that stops now is still where its score can be believed."""
        if self.uncertainty <= self._limit:
            return ""
        return (
            f"its odometry may have drifted by {self._limit:.2f} m: "
            "put it on its start mark and call put_back_at_start"
        )
