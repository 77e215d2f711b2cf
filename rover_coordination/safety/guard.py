"""The guard: the one source of a real base's commands, which is zero unless all is well."""

import math
import secrets
from typing import NamedTuple

import numpy as np

from rover_coordination.safety.drift import Drift
from rover_coordination.safety.laser import Laser
from rover_coordination.safety.limits import Body
from rover_coordination.safety.localization import CRAWL, Localizer, was_reset
from rover_coordination.safety.lookout import MISFIT, Lookout
from rover_coordination.safety.messages import NO_CONTACT, RobotState, Traffic
from rover_coordination.safety.permit import Permit, Standstill
from rover_coordination.safety.pose import ORIGIN, Pose
from rover_coordination.safety.ramp import STILL, Command, ramp
from rover_coordination.safety.surroundings import Circle, Navigator, other_robots
from rover_coordination.safety.timing import PERIOD, ROUND_TRIP, STALE
from rover_coordination.settings.groups import LiveSettings

GOAL_LIFE = 1.5  # steps
TEST_TURN = 0.8  # rad/s
BLOCKED_FOR = 5.0  # seconds
WORTH_KEEPING = 0.02, 0.005  # metres and radians by which scans have corrected the odometry
STALLED = "not moving when told to: its drive is stuck, or its pose is frozen or late"
MOVED = "it moved when it should have stood, or its pose arrives late"
# Troubles that last until an operator puts the robot back:
OUT, LOST = "taken out", "lost: its odometry has jumped; call put_back_at_start"
RELOCALIZE = "lost: its odometry has jumped; give its localizer an initial pose and call put_back"
ASTRAY = "has been in another run: put it on its start mark and call put_back_at_start"


class Memory(NamedTuple):
    """What outlives the guard's process."""

    latch: int = 0
    trouble: str = ""
    run: str = ""  # in which odometry was tied to the start pose,
    frame: tuple[float, ...] = ()  # and how
    drift: tuple[complex, ...] = ()  # since then


def new_latch() -> int:
    return 1 + secrets.randbelow(2**31)


class Guard:
    """Call the `take_` methods as messages come, and `command` once a period."""

    def __init__(
        self,
        scenario: LiveSettings,
        number: int,
        memory: Memory,
        now: float,
        respawned: bool = False,
    ) -> None:
        self.memory, self._number, self._respawned = memory, number, respawned
        self._floor, self._step_seconds = scenario.floor, scenario.seconds_per_step
        self._bodies = [Body.create(scenario, other) for other in range(scenario.rovers)]
        self._body = body = self._bodies[number]
        x, y, degrees = scenario.team[number].start or ORIGIN
        self._start, profile = Pose(x, y, math.radians(degrees)), scenario.profile(number)
        self._dead_reckoning = scenario.localization == "odom"
        self.localizer = Localizer(scenario.localization, body, profile.max_speed)
        self.drift = Drift(scenario, number, memory.drift)
        self._laser, self._lookout = Laser(profile.scan), Lookout(scenario)
        self._navigator = Navigator(scenario)
        self._permit = Permit(scenario.rejoin_within, now)
        self._standstill = Standstill(body.margin / 2, self.localizer.roll())
        self._traffic: Traffic | None = None
        self._traffic_at = self._rover_at = self._goal_expires = -math.inf
        self._taken_over = False  # from an earlier guard of this robot, if there was one
        self._move_stamp: object = None
        self._goal: complex | None = None
        self._command, self._commanded_at = STILL, now
        self._rolling_until, self._clear_at = now + 2 * body.latency, now
        self.outside_fault = ""  # one that only the node can see

    def estop(self) -> None:
        self.memory = self.memory._replace(latch=self.memory.latch or new_latch())
        self._permit.revoke()

    def take_reading(self, now: float, stamp: float, reading: Pose) -> None:
        localizer, before = self.localizer, self.localizer.reading
        localizer.take(now, stamp, reading)
        if localizer.reset and localizer.frame:
            self._lose_track()
        if self._dead_reckoning and localizer.frame and before and localizer.reading:
            self.drift.follow(before, localizer.reading)
        if self.drift.saved != self.memory.drift:
            self.memory = self.memory._replace(drift=self.drift.saved)
        if localizer.relocated:
            self._permit.withdraw(now, "its localizer has put it somewhere else")
        localizer.reset = localizer.relocated = False

    def _lose_track(self) -> None:
        self._permit.revoke()
        self.localizer.forget_frame()
        trouble = LOST if self._dead_reckoning else RELOCALIZE
        self.memory = self.memory._replace(trouble=OUT if self.taken_out else trouble, frame=())

    def take_scan(self, now: float, stamp: float, points: list[complex]) -> None:
        if self._laser.take(now, stamp, points, self.localizer.pose(now)) and self._traffic:
            scan = np.array(points, complex)
            self._lookout.note_pose(now, self._claimed_pose(now))
            self._lookout.take_scan(now, scan, self._other_robots(now))
            if self._lookout.lost:
                self._permit.withdraw(now, "its scan did not fit the map")
            if self.drift.uncertainty and (pose := self.localizer.pose(now)):
                self._correct(*self._lookout.correct(pose, scan))

    def _correct(self, pose: Pose, known: bool) -> None:
        """Take the drift out of odometry."""
        assert self.localizer.reading
        self.localizer.frame = frame = pose.then(self.localizer.reading.inverse())
        if known:
            self.drift.restart()
        if not (self.memory.frame and frame.near(Pose(*self.memory.frame), *WORTH_KEEPING)):
            self.memory = self.memory._replace(frame=tuple(frame))

    def take_move(self, now: float, stamp: object, velocity: complex) -> None:
        """The rover's wish for one step, in the map frame. Repeats are its pulse."""
        self._rover_at, pose = now, self.pose(now)
        if stamp != self._move_stamp and pose:
            self._move_stamp, self._goal_expires = stamp, now + GOAL_LIFE * self._step_seconds
            self._goal = pose.place + velocity * self._step_seconds if velocity else None

    def take_traffic(self, now: float, traffic: Traffic) -> None:
        if not traffic.is_sound(len(self._bodies)):
            return
        if self._traffic and self._traffic.run != traffic.run:
            self._permit.revoke()
        self._traffic, self._traffic_at, me = traffic, now, self._number
        if traffic.estop:
            self.estop()
        elif self.memory.latch and self.memory.latch == traffic.released[me]:
            self.memory = self.memory._replace(latch=0)
        if traffic.asked_at[me] <= now + STALE:
            self._grant(now, traffic.asked_at[me])
        if self.localizer.fresh(now):
            if self._dead_reckoning and self.memory.run != traffic.run:
                self._join(now, traffic)
            elif not self._taken_over:
                self._take_over(now, traffic)

    def _grant(self, now: float, asked_at: float) -> None:
        waiting = self._permit.refusal(now)
        if self._permit.grant(asked_at) and waiting:
            self._goal_expires = asked_at + GOAL_LIFE * self._step_seconds

    def _join(self, now: float, traffic: Traffic) -> None:
        """A robot is taken to be on its mark for its first run. Later, an operator must say so."""
        self.localizer.frame, self._taken_over = None, True
        if not self.taken_out:
            self.memory = self.memory._replace(trouble=ASTRAY if self.memory.run else "")
        if traffic.under_way[self._number]:
            self.memory = self.memory._replace(run=traffic.run)
            self._lose_track()
        elif traffic.running and not (self._permit.refusal(now) or self.failure(now)):
            self._anchor(traffic.run)

    def _anchor(self, run: str) -> None:
        self.localizer.anchor(self._start)
        self.drift.restart()
        self._lookout.start_afresh()
        self.memory = self.memory._replace(run=run, frame=tuple(self.localizer.frame or ()))

    def _take_over(self, now: float, traffic: Traffic) -> None:
        """Hold the robot's pose against the last that the world heard from an earlier guard."""
        localizer, me = self.localizer, self._number
        if self._dead_reckoning and self.memory.frame:
            localizer.frame = Pose(*self.memory.frame)
        pose = localizer.pose(now)
        self._taken_over = pose is not None or self._dead_reckoning
        if not (pose and localizer.frame and localizer.reading):
            return
        last = Pose(traffic.x[me], traffic.y[me], traffic.heading[me])
        roll = localizer.roll()  # which may have gone on after a reset
        unmoved = pose.near(last, *roll)
        reset = was_reset(localizer.frame.inverse().then(last), localizer.reading, *roll)
        if self._dead_reckoning and (reset or not unmoved):
            self._lose_track()
        elif self._respawned and unmoved:
            self._permit.inherit(now, traffic.permitted_until[me])
            self._goal_expires = now + GOAL_LIFE * self._step_seconds

    @property
    def taken_out(self) -> bool:
        return self.memory.trouble == OUT

    def take_out(self) -> str:
        """Like `put_back`, it returns why it cannot, or else nothing."""
        self.memory = self.memory._replace(trouble=OUT)
        return ""

    def put_back(self, now: float, at_start: bool) -> str:
        self.localizer.give_another_chance(now)
        if self._laser.stamps.late(now):
            self._laser.stamps.accept_clock()
        if self._dead_reckoning and at_start:
            if not (self._traffic and self.localizer.fresh(now)):
                return "there is no odometry, or no world node"
            self._anchor(self._traffic.run)
            self._taken_over = True
        astray = self._traffic and self.memory.run not in ("", self._traffic.run)
        if self.pose(now) is None or (self._dead_reckoning and astray):
            advice = "put it on its start mark and call put_back_at_start"
            return f"its pose is unknown; {self.localizer.doubt(now) or advice}"
        if refusal := self.drift.failure():
            return refusal
        self.memory = self.memory._replace(trouble="")
        self._grant(now, now)
        return ""

    def pose(self, now: float) -> Pose | None:
        """None unless it can be trusted."""
        return None if self._lookout.lost else self._claimed_pose(now)

    def _claimed_pose(self, now: float) -> Pose | None:
        if not (self._traffic and self._taken_over):
            return None
        if self._dead_reckoning and self._traffic.run != self.memory.run:
            return self._start if self.localizer.fresh(now) else None
        return self.localizer.pose(now)

    def failure(self, now: float) -> str:
        """The robot's own reason to stand still, if it has one."""
        if reason := self.memory.trouble or self.localizer.doubt(now) or self.outside_fault:
            return reason
        if self.localizer.stalled:
            return STALLED
        if self._lookout.lost:
            return MISFIT
        if reason := self.drift.failure():
            return reason
        if pose := self.pose(now):
            if self._floor.clearance(pose.x, pose.y) < 0:
                return "outside the arena"
        elif self._traffic:
            return LOST if self._taken_over else "no fresh pose"
        return self._laser.failure(now) or ("rover node silent" * (now - self._rover_at > STALE))

    def hold(self, now: float) -> str:
        """Any reason to stand still."""
        if self.memory.latch:
            return "e-stopped"
        traffic = self._traffic
        in_contact = now - self._traffic_at <= STALE and 0 <= self._round_trip(now) <= ROUND_TRIP
        if not (traffic and in_contact):
            return self.memory.trouble or NO_CONTACT
        started = traffic.running and self.localizer.frame
        return self.failure(now) or self._permit.refusal(now) or "waiting for start" * (not started)

    def _round_trip(self, now: float) -> float:
        """The age of our own last report that the world has answered."""
        return now - self._traffic.heard_at[self._number] if self._traffic else math.inf

    def command(self, now: float) -> Command:
        localizer, body, seconds = self.localizer, self._body, now - self._commanded_at
        if any(self._command) or self.taken_out:  # then someone else may be driving it
            self._rolling_until = now + 2 * body.latency + body.max_speed / body.acceleration
        if seconds > STALE:  # this process hung, and the brake or the base's timeout has acted
            self._command, localizer.responsive = STILL, False
        localizer.note_command(*self._command, seconds)
        self._review_permit(now)
        self._lookout.note_pose(now, self._claimed_pose(now))
        pose, held = self.pose(now), self.hold(now)
        if held or now > self._goal_expires:
            self._goal = None
        else:
            self._permit.renew(now)
        wanted = STILL if held or pose is None else self._wanted(now, pose)
        self._command = STILL if held else ramp(body, self._command, wanted, min(seconds, PERIOD))
        self._commanded_at = now
        return self._command

    def _review_permit(self, now: float) -> None:
        localizer, running = self.localizer, self._traffic and self._traffic.running
        reading = None if localizer.doubt(now) else localizer.reading
        rolling = now < self._rolling_until
        if self._standstill.moved(now, reading, rolling):
            self._permit.withdraw(now, MOVED)
            self._respawned = False  # so it inherits no permit either
        if self.memory.latch or self.memory.trouble or (self._traffic and not running):
            self._permit.revoke()
        if self._permit.refusal(now):
            localizer.responsive = False

    @property
    def moves_unasked(self) -> bool:
        """Whether the base was last seen to move against its commands, as by a reflex."""
        return self._permit.lapse == MOVED and not self.taken_out

    def _other_robots(self, now: float) -> list[Circle]:
        assert self._traffic
        delay = max(now - self._traffic_at, self._round_trip(now) - 2 * PERIOD)
        return other_robots(self._bodies, self._number, self._traffic, delay)

    def _wanted(self, now: float, pose: Pose) -> Command:
        localizer, body = self.localizer, self._body
        if self._goal is None or self._laser.nearest() > body.radius + body.margin:
            self._clear_at = now
        if self._goal is None:
            self._navigator.rest()
            return STILL
        # The robot is anywhere that the commands which its pose has not confirmed can have taken it.
        doubt = localizer.unconfirmed + body.max_speed * localizer.stamps.delay
        doubt += self.drift.uncertainty
        body, way = body._replace(radius=body.radius + doubt), self._goal - pose.place
        robots, returns = self._other_robots(now), self._laser.obstacles(pose)
        ahead, left, turn = self._navigator.steer(body, pose, way, robots, returns)
        speed = complex(ahead, left)
        if not localizer.responsive and (speed or turn):
            # Turning on the spot is safe wherever the robot is, and shows whether its pose is live.
            rate = min(TEST_TURN, body.max_turn_rate)
            return Command(0j, math.copysign(rate, self._command.turn or turn))
        creeping_blind = abs(speed) <= CRAWL and localizer.unconfirmed > body.margin / 2
        return Command(0j if creeping_blind else speed, turn)

    def state(self, now: float) -> RobotState:
        pose = None if self.memory.trouble == RELOCALIZE else self.pose(now)
        hold, inheriting = self.hold(now), self._respawned and not self._taken_over
        odometry = pose and self.localizer.odometry_on_map(pose)
        blocked = not hold and self._goal is not None and now - self._clear_at > BLOCKED_FOR
        blockage = (
            "blocked by a laser return within its margin; if that is part of the robot, "
            "raise the radius in its profile"
        )
        return RobotState(
            clock=now,
            located=pose is not None,
            pose=pose or ORIGIN,
            uncertainty=self.drift.uncertainty,
            obstacles=self._lookout.obstacles,
            thwarted=int(self._navigator.detour.thwarted),
            observing=pose is not None and not self.memory.trouble,
            driving=not hold,
            failed=bool(self.failure(now)),
            condition=blockage if blocked else hold,
            latch=self.memory.latch,
            odom_frame=self.localizer.odom_frame if odometry else "",
            odom_pose=odometry or ORIGIN,
            permitted_until=math.nan if inheriting else self._permit.until,
        )
