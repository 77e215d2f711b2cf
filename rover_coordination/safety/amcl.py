"""Ties odometry to the map by a localizer's fixes. AMCL's come only after the robot has moved."""

import math
from collections import deque

from rover_coordination.safety.pose import Pose

# Nav2's AMCL speaks after 0.25 m along either axis, or 0.2 rad, at its next scan.
FIX_DUE = 0.36, 0.3  # metres and radians
FIX_PATIENCE = 0.4  # seconds
SAME_MOMENT = 0.2  # seconds between the stamps of a fix and of the odometry that it is tied to
LARGEST_CORRECTION = 0.3, 0.5  # metres and radians; a larger one is a new guess at where it is


class Amcl:
    def __init__(self, name: str) -> None:
        self.name = name  # of where the fixes come from
        self.frame: Pose | None = None  # of the odometry, on the map
        self._history: deque[tuple[float, Pose]] = deque(maxlen=200)
        self._waiting: tuple[float, Pose] | None = None
        self._fixed: Pose | None = None  # the odometry at the last fix
        self._due_at = math.inf

    def take_fix(self, stamp: float, pose: Pose) -> None:
        self._waiting = stamp, pose

    def take_odometry(self, now: float, stamp: float, reading: Pose, never_moved: bool) -> bool:
        """Returns whether a fix has now put the robot somewhere quite different."""
        self._history.append((stamp, reading))
        before = self.frame
        if self._waiting:
            self._tie(*self._waiting, never_moved)
            self._waiting = None
        if self._fixed and not reading.near(self._fixed, *FIX_DUE):
            self._due_at = min(self._due_at, now)
        if before and self.frame and before is not self.frame:
            return not before.then(reading).near(self.frame.then(reading), *LARGEST_CORRECTION)
        return False

    def _tie(self, stamp: float, pose: Pose, never_moved: bool) -> None:
        """A fix is latched, so it may be from long ago. It counts only with the odometry of its time."""
        then, reading = min(self._history, key=lambda entry: abs(entry[0] - stamp))
        if not math.isfinite(sum(pose)):
            self.frame = None
        elif never_moved or abs(then - stamp) <= SAME_MOMENT:
            self.frame, self._fixed, self._due_at = pose.then(reading.inverse()), reading, math.inf

    @property
    def wants_fix(self) -> bool:
        return self.frame is None or self._due_at < math.inf

    def doubt(self, now: float) -> str:
        if self.frame is None:
            return f"no current pose from {self.name}: give it an initial pose"
        overdue = now > self._due_at + FIX_PATIENCE
        return f"{self.name} is silent though the robot has moved" if overdue else ""
