"""What a robot's scans say beyond the nearest obstacles: that it is lost, and what blocks its view."""

from collections import deque
from typing import Any

import numpy as np

from rover_coordination.safety.pose import Pose
from rover_coordination.safety.surroundings import Circle
from rover_coordination.settings.groups import RobotSettings

SWEEP = 0.3  # seconds in which a scan may have been taken, before it arrives
STEADY, STILL = 0.15, 0.03  # radians turned in that time, for noting obstacles and for a correction
DOUBT_FOR = 0.7  # seconds for which the scans must agree before the verdict changes
SETTLED = 0.01, 0.005  # metres and radians: a correction after which the pose counts as known
MISFIT = "lost: its scan does not fit the map where it claims to be"


class Lookout:
    def __init__(self, scenario: RobotSettings) -> None:
        self._matcher, self._margin = None, scenario.safety_margin
        if scenario.map:
            from rover_coordination.safety.scan_match import matcher_of  # SciPy is slow to import

            self._matcher = matcher_of(scenario.room.walls)
        self._poses: deque[tuple[float, Pose]] = deque()
        self._agreed_at, self._turned = np.inf, 0.0
        self.lost, self.obstacles = False, list[float]()  # x and y of what no map or robot explains

    def note_pose(self, now: float, pose: Pose | None) -> None:
        """The one that the robot claims, even while it is lost."""
        while self._poses and self._poses[0][0] < now - SWEEP:
            self._poses.popleft()
        if pose:
            self._poses.append((now, pose))

    def take_scan(self, now: float, scan: Any, robots: list[Circle]) -> None:
        if not self._poses:
            self._agreed_at = now
            return
        self._agreed_at = min(self._agreed_at, now)
        (_, first), (_, pose) = self._poses[0], self._poses[-1]
        self._turned = abs(first.inverse().then(pose).heading)
        if self._matcher:
            tried = [each for _, each in self._poses][
                :: -1 if self._turned > STILL else -len(self._poses)
            ]
            if all(self._matcher.misfits(each, scan) for each in tried) == self.lost:
                self._agreed_at = now
            elif now - self._agreed_at > DOUBT_FOR:
                self.lost, self._agreed_at = not self.lost, now
        if self._turned < STEADY:
            points = pose.carry(scan)
            points = self._matcher.unmapped(points) if self._matcher else points
            for place, radius in robots if len(points) else ():
                points = points[abs(points - place) > radius + 2 * self._margin]
            self.obstacles = points.view(float).tolist()

    def correct(self, pose: Pose, scan: Any) -> tuple[Pose, bool]:
        """A better pose for a robot on odometry, and whether that is now known."""
        if not self._matcher or self.lost or self._turned > STILL or not len(scan):
            return pose, False
        corrected, fixed = self._matcher.correct(pose, scan)
        return corrected, fixed and corrected.near(pose, *SETTLED)

    def start_afresh(self) -> None:
        """When a person has said where the robot is."""
        if self.lost:
            self._poses.clear()
            self.lost, self._agreed_at = False, np.inf
