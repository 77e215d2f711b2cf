"""A robot's leave to move. A person gives it, and it lapses unless the robot keeps using it."""

import math

from rover_coordination.safety.pose import Pose
from rover_coordination.safety.timing import STALE

SHORTEST = 3.0  # seconds for which a person's word holds, however small `rejoin_within` is
TURNED = 0.2  # radians by which a standing robot counts as moved
DRIFT_TIME = 2.5  # seconds after which a standing robot's place is noted anew, since gyros drift


class Permit:
    """Times are on the robot's own clock, so no other computer's delay or sleep can stretch them."""

    def __init__(self, rejoin_within: float, now: float) -> None:
        self._rejoin_within, self._asked_at = rejoin_within, now
        self.until = -math.inf
        self.lapse = ""

    def grant(self, asked_at: float) -> bool:
        """Each request counts once, and none from before this guard began. Returns whether it did."""
        if asked_at <= self._asked_at:
            return False
        self._asked_at, self.lapse = asked_at, ""
        self.until = max(self.until, asked_at + max(self._rejoin_within, SHORTEST))
        return True

    def inherit(self, now: float, until: float) -> None:
        """From the guard that this one replaces. A time from another boot is refused."""
        if until <= now + self._rejoin_within:
            self.until = max(self.until, until)

    def renew(self, now: float) -> None:
        self.until = now + max(self._rejoin_within, STALE)

    def revoke(self, why: str = "") -> None:
        if self.until > -math.inf:
            self.until, self.lapse = -math.inf, why

    def withdraw(self, now: float, why: str) -> None:
        """Revoke it, and any request from before now that is still on its way."""
        self.revoke(why)
        self._asked_at = max(self._asked_at, now)

    def refusal(self, now: float) -> str:
        if now <= self.until:
            return ""
        expired = self.until > -math.inf
        why = f"it stood for over {self._rejoin_within:g} s" if expired else self.lapse
        return f"waiting for start or put_back, since {why}" if why else "waiting for start"


class Standstill:
    """Notices that a robot which should be standing has been pushed or carried."""

    def __init__(self, tolerance: float, roll: tuple[float, float]) -> None:
        self._tolerance, self._roll = tolerance, roll
        self._places: list[Pose] = []  # the last two, so that a push cannot fall between them
        self._noted_at = -math.inf
        self._unseen = False  # whether it went on rolling after it was last seen

    def moved(self, now: float, pose: Pose | None, rolling: bool) -> bool:
        if pose is None:
            self._unseen |= rolling
            return False
        distance, turn = self._roll if self._unseen else (0.0, 0.0)
        place = self._places[0] if self._places else pose
        moved = not rolling and not pose.near(place, distance + self._tolerance, turn + TURNED)
        if moved or rolling or self._unseen:
            self._places, self._noted_at, self._unseen = [pose], now, False
        elif now - self._noted_at > DRIFT_TIME:
            self._places, self._noted_at = [*self._places[-1:], pose], now
        return moved
