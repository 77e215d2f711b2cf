"""Time as the safety checks need it. Every `now` in this package is read from `clock`."""

import math
import time
import zlib
from functools import cache
from pathlib import Path

PERIOD = 0.05  # seconds between a guard's commands, and between the world's traffic messages
STALE = 0.35  # seconds: with one period more, a stop is commanded within 0.5
ROUND_TRIP = 0.4  # seconds within which the world must show that it has heard a guard
JITTER = 0.1  # seconds by which messages may bunch up
CLOCK_DRIFT = 0.01  # how much slower than ours a sensor's clock may run
OLDEST = 1e6  # seconds: the age of a pose that has never been heard
NAP = 1.0  # seconds between two periods, beyond which a process must have been suspended


def clock() -> float:
    """Seconds that include a computer's sleep, and that no reading from before a reboot is near."""
    return _boot() + time.clock_gettime(time.CLOCK_BOOTTIME)


@cache
def _boot() -> int:
    return zlib.crc32(Path("/proc/sys/kernel/random/boot_id").read_bytes())


class Stamps:
    """When a sensor's messages were true, by our clock, even if the sensor's clock is set wrong.

    The quickest message so far is taken to have had no delay.
    """

    def __init__(self) -> None:
        self.arrived = self.true_at = -math.inf
        self.interval = math.inf  # between the last two messages
        self._stamp, self._offset = 0.0, math.inf

    def take(self, now: float, stamp: float) -> bool:
        """Returns whether the message is a new one. A zero stamp says nothing of its age."""
        if stamp and stamp == self._stamp:
            return False
        if stamp:
            self._offset = min(self._offset + CLOCK_DRIFT * (now - self.arrived), now - stamp)
        self.interval = abs(stamp - self._stamp) if stamp else now - self.arrived + JITTER
        self._stamp, self.arrived = stamp, now
        self.true_at = stamp + self._offset if stamp else now
        return True

    @property
    def delay(self) -> float:
        return self.arrived - self.true_at if self._stamp else 0.0

    def fresh(self, now: float, limit: float = STALE) -> bool:
        return now - self.true_at <= limit

    def late(self, now: float) -> bool:
        """Whether messages do arrive, but too long after their stamps."""
        return now - self.arrived <= STALE < self.delay

    def accept_clock(self) -> None:
        """Take it that the sensor's clock was set back, and that its messages are on time."""
        self._offset += self.delay
        self.true_at += self.delay

    def sensor_time(self, now: float) -> float:
        """What the sensor's clock reads, or 0 if that is unknown."""
        return now - self._offset if self._stamp and self.fresh(now) else 0.0


class Wakefulness:
    """Tells a request that was just made from one that waited while this process was suspended."""

    def __init__(self, now: float) -> None:
        self._ticked, self._woke = now, -math.inf

    def tick(self, now: float) -> None:
        if now - self._ticked > NAP:
            self._woke = now
        self._ticked = now

    def refusal(self, now: float) -> str:
        waking = now - self._ticked > NAP or now - self._woke < NAP
        return "it was suspended until now, so this request may be old; ask again" if waking else ""
