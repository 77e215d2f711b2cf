"""Notices a base that does not move when it is told to."""

import math

from rover_coordination.hardware.localization import Pose

PATIENCE = 4.0  # seconds of commands
ENOUGH_ASKED, LEAST_MOVED = 0.2, 0.03  # metres, counting a radian of turn as the robot's radius


class StallDetector:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._since: Pose | None = None
        self._asked = self._seconds = 0.0

    def stalled(self, pose: Pose, command: tuple[float, float, float], seconds: float) -> bool:
        since = self._since or pose
        turned = abs(math.remainder(pose.heading - since.heading, math.tau))
        if (
            self._since is None
            or math.dist(pose[:2], since[:2]) + turned * self._radius > LEAST_MOVED
        ):
            self._since, self._asked, self._seconds = pose, 0.0, 0.0
        speed = math.hypot(*command[:2]) + abs(command[2]) * self._radius
        if speed > 0.05:  # slower commands may be lost to friction, or rounded away
            self._asked, self._seconds = self._asked + speed * seconds, self._seconds + seconds
        return self._seconds > PATIENCE and self._asked > ENOUGH_ASKED
