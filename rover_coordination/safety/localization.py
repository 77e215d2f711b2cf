"""A robot's pose on the map, for as long as the commands, the wheels and the stamps support it."""

import cmath
import math
import operator

from rover_coordination.safety.amcl import Amcl
from rover_coordination.safety.limits import Body
from rover_coordination.safety.pose import ORIGIN, Pose
from rover_coordination.safety.timing import STALE, Stamps
from rover_coordination.safety.tracking import Tracker

# Metres and radians:
AT_ORIGIN = 0.01, 0.02  # odometry that is this near to zero may just have been reset
ODOMETRY_NOISE = 0.03, 0.1
POSE_HEADING_NOISE = 0.4
SPEED_SLACK = 1.5  # how much faster than its limit a base may seem to go
# Metres by which a pose that stands still may be behind:
BEHIND_COMMANDS, BEHIND_WHEELS = 0.035, 0.12
BEHIND_STUCK_WHEELS = 0.02  # if it is behind the commands too
CRAWL = 0.05  # m/s of the rim: slower commands may be lost to friction, or rounded away

LOCALIZERS = {"amcl": "AMCL", "tf": "the localizer on TF"}
JUMPED = "its pose has jumped: check it, and call put_back"
FROZEN = "its pose does not follow its wheels or commands: tracking is lost, or the wheels slip"


class Localizer:
    """Readings are odometry, or with the source `pose` poses on the map.

    `frame` is the pose on the map of the frame that readings are in.
    """

    def __init__(self, source: str, body: Body, top_speed: float) -> None:
        self._body, self._top_speed, self.absolute = body, top_speed, source == "pose"
        self.amcl = Amcl(LOCALIZERS[source]) if source in LOCALIZERS else None
        self.frame = ORIGIN if self.absolute else None
        self.stamps = Stamps()
        self.reading: Pose | None = None
        self.odom_frame = ""  # its name in TF
        self.reset = False  # odometry has jumped; for the guard to act on, and clear
        self.relocated = False  # likewise: AMCL has changed its mind
        self.responsive = False  # the heading has been seen to follow a command
        self.unconfirmed = self._unconfirmed_turn = 0.0  # commanded, and not yet seen
        self._finite, self._testing = False, False
        self._velocity: tuple[float, ...] = ORIGIN
        self._before_jump: Pose | None = None
        self._commands, self._wheels = Tracker(body.latency), Tracker(body.latency)
        self._odometry_stamps = Stamps()
        self._odometry: Pose | None = None  # beside an absolute pose: the latest,
        self._odometry_counted: Pose | None = None  # and as of the last period

    def take(self, now: float, stamp: float, reading: Pose) -> None:
        self._finite = math.isfinite(sum(reading))
        if not (self._finite and self.stamps.take(now, stamp)):
            return
        if self.reading:
            self._check_step(self.reading, reading, self.stamps.interval)
        self.reading = reading
        self._wheels.measure(self.stamps.true_at, reading)
        moved, turned = self._commands.measure(self.stamps.true_at, reading)
        self.unconfirmed *= not moved
        self._unconfirmed_turn *= not turned
        self.responsive = (self.responsive or (turned and self._testing)) and not self.stalled
        if self.amcl:
            never_moved = reading.near(ORIGIN, *AT_ORIGIN)
            self.relocated |= self.amcl.take_odometry(now, stamp, reading, never_moved)
            self.frame = self.amcl.frame

    def _check_step(self, before: Pose, after: Pose, seconds: float) -> None:
        """Notice a step that the robot cannot have made. Without a pose, it soon stands still."""
        body, gap = self._body, seconds > STALE
        span = SPEED_SLACK * min(seconds, STALE + body.latency)
        driven, turned = self._top_speed * span, body.max_turn_rate * span
        distance, turn = driven + self.unconfirmed, turned + self._unconfirmed_turn
        if not self.absolute:
            possible = after.near(before, distance + ODOMETRY_NOISE[0], turn + ODOMETRY_NOISE[1])
            expected = before.then(Pose(*(rate * seconds for rate in self._velocity)))
            surprise = body.acceleration * seconds**2, body.turn_acceleration * seconds**2
            foreseen = not gap and after.near(expected, *map(operator.add, surprise, AT_ORIGIN))
            first_step = (0, 0) if gap else (driven, turned)
            self.reset |= not possible or (was_reset(before, after, *first_step) and not foreseen)
            self._velocity = tuple(part / seconds for part in before.inverse().then(after))
        elif after.near(before, distance + body.margin, turn + POSE_HEADING_NOISE):
            return
        elif self._before_jump:  # only another jump undoes one
            if after.near(self._before_jump, *self.roll()):
                self._before_jump = None
        elif not gap:
            self._before_jump = before

    def roll(self) -> tuple[float, float]:
        """How far the robot can have driven and turned since its pose was last known."""
        body = self._body
        seconds = STALE + body.latency + body.max_speed / body.acceleration / 2
        return body.max_speed * seconds, body.max_turn_rate * seconds

    def take_odometry(self, now: float, stamp: float, reading: Pose) -> None:
        """Beside an absolute pose, odometry only bears witness that the wheels turn."""
        if math.isfinite(sum(reading)) and self._odometry_stamps.take(now, stamp):
            if self._odometry and was_reset(self._odometry, reading):
                self._odometry_counted = None
            self._odometry = reading

    def take_fix(self, now: float, stamp: float, pose: Pose) -> None:
        if self.amcl:
            self.amcl.take_fix(stamp, pose)

    def note_command(self, speed: complex, turn_rate: float, seconds: float) -> None:
        """Call this once a period, with the command that has held for so many seconds."""
        self.unconfirmed += abs(speed) * seconds
        self._unconfirmed_turn += abs(turn_rate) * seconds
        self._testing = bool(turn_rate)
        turning = abs(turn_rate) * self._body.radius > CRAWL or abs(turn_rate) > 0.3
        self._commands.expect(speed * seconds, turn_rate * seconds, (abs(speed) > CRAWL, turning))
        before, after = self._odometry_counted or self._odometry, self._odometry
        if before and after:
            distance = (after.place - before.place) * cmath.rect(1, -before.heading)
            self._wheels.expect(distance, math.remainder(after.heading - before.heading, math.tau))
        self._odometry_counted = after

    @property
    def stalled(self) -> bool:
        return self._commands.due > BEHIND_COMMANDS

    def fresh(self, now: float) -> bool:
        return self._finite and self.stamps.fresh(now)

    def doubt(self, now: float) -> str:
        """Why the readings cannot be trusted, or nothing."""
        if self.stamps.late(now):
            return "its pose arrives late, or its clock was set back: in that case call put_back"
        if not self.fresh(now):
            return "no fresh pose"
        if self._before_jump:
            return JUMPED
        unwitnessed = self.absolute and not self._odometry_stamps.fresh(now)
        behind = self._wheels.due > (BEHIND_STUCK_WHEELS if self.stalled else BEHIND_WHEELS)
        if behind or (self.stalled and unwitnessed):
            return FROZEN
        return self.amcl.doubt(now) if self.amcl else ""

    def pose(self, now: float) -> Pose | None:
        trusted = not self.doubt(now)
        return self.frame.then(self.reading) if self.frame and self.reading and trusted else None

    def base_time(self, now: float) -> float:
        """What the base's own clock reads, or 0 if that is unknown."""
        return (self._odometry_stamps if self.absolute else self.stamps).sensor_time(now)

    def odometry_on_map(self, pose: Pose) -> Pose | None:
        """The pose of the odometry's frame, given the robot's, unless it is AMCL's to say."""
        odometry = self._odometry if self.absolute else self.reading
        return pose.then(odometry.inverse()) if odometry and not self.amcl else None

    def forget_frame(self) -> None:
        self.frame, self.amcl = None, self.amcl and Amcl(self.amcl.name)

    def anchor(self, pose: Pose) -> None:
        """Take it that the robot is at `pose` now."""
        assert self.reading
        self.frame, self.unconfirmed = pose.then(self.reading.inverse()), 0.0

    def give_another_chance(self, now: float) -> None:
        """On a person's word. The pose has to prove itself again before the robot goes anywhere."""
        if self.stamps.late(now):
            self.stamps.accept_clock()
        self._before_jump, self.responsive, self.unconfirmed = None, False, 0.0
        self._commands.forgive(now)


def was_reset(before: Pose, after: Pose, distance: float = 0.0, turn: float = 0.0) -> bool:
    """Whether odometry has gone back to zero, or to within such a step of it."""
    at_zero = after.near(ORIGIN, distance + AT_ORIGIN[0], turn + AT_ORIGIN[1])
    turned = abs(math.remainder(after.heading, math.tau))
    was_near = before.near(ORIGIN, abs(after.place) + AT_ORIGIN[0], turned + AT_ORIGIN[1])
    return at_zero and not was_near
