"""What the world knows of its real robots, and when their steps end."""

import math
from collections.abc import Sequence
from typing import Self

from rover_coordination.safety.guard import ASTRAY
from rover_coordination.safety.messages import RobotState, Traffic
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.timing import OLDEST, PERIOD, STALE
from rover_coordination.settings.groups import LiveSettings

SILENT = 2.0  # seconds without a guard's report, or of being held, before a robot is dropped
UNSEEN = 0.6  # seconds without a report after which a robot observes nothing


class Entry:
    """One robot. Times are on the world's clock, except for those that go back to the guard."""

    def __init__(self, name: str, pose: Pose) -> None:
        self.name, self.pose, self.state = name, pose, RobotState()
        self.heard_at = self.located_at = self.misfit_at = -math.inf
        self.misfit = ""  # how the settings of one of its nodes differ from the world's
        self.held_for = 0.0  # seconds of the mission
        self.under_way, self.released = False, 0
        self.asked_at = self.permitted_until = -math.inf  # on the guard's clock
        self.uncertainty = 0.0
        self.strayed_at = -math.inf  # when it was last out of touch, or carrying on by itself
        self.written_off = (
            False  # whether a person has started the others, long after it fell silent
        )

    def trouble(self, now: float) -> str:
        """Why it could not take part if it were asked to, or nothing."""
        if now - self.misfit_at < 2 * SILENT:
            return self.misfit
        if now - self.heard_at > SILENT:
            return "silent"
        return self.state.condition if self.state.failed else ""

    def condition(self, now: float) -> str:
        return self.trouble(now) or self.state.condition

    def describe(self, now: float) -> str:
        return f"{self.name}: {self.condition(now)}"

    def is_heard(self, now: float) -> bool:
        return now - self.heard_at <= UNSEEN

    def roaming(self, now: float) -> bool:
        """Whether `without_world` may let it move unseen. Its next reports may be old, so this lasts."""
        if now - self.heard_at > STALE or self.state.carrying_on:
            self.strayed_at = now
        started = self.under_way or self.asked_at > -math.inf
        return started and not self.written_off and now - self.strayed_at < SILENT

    def driving(self, now: float) -> bool:
        return self.state.driving and self.is_heard(now) and not self.trouble(now)

    def observing(self, now: float) -> bool:
        return self.state.observing and self.is_heard(now)

    @property
    def dropped(self) -> bool:
        return self.held_for > SILENT

    def ask(self, now: float) -> None:
        if now - self.heard_at <= SILENT:
            self.asked_at = self.state.clock + now - self.heard_at

    def traffic(self, now: float) -> tuple[float, ...]:
        times = self.state.clock, self.asked_at, self.permitted_until
        doubts = min(now - self.located_at, OLDEST), self.uncertainty
        return *self.pose, *doubts, self.under_way, self.roaming(now), self.released, *times


class Roster:
    def __init__(
        self,
        names: Sequence[str],
        poses: Sequence[Pose],
        step_seconds: float,
        without_world: float = 0,
    ) -> None:
        self._without_world, self._born = without_world, math.inf
        self.robots = [Entry(name, pose) for name, pose in zip(names, poses, strict=True)]
        self._step_seconds, self._left_of_step, self._ticked_at = step_seconds, 0.0, -math.inf
        self._autostart_until = self._autostart_spread = -math.inf
        self.idle_for = 0.0  # seconds for which a running mission has had no robot to drive

    @classmethod
    def of(cls, scenario: LiveSettings, poses: Sequence[Sequence[float]]) -> Self:
        """With poses in world units."""
        names = [f"rover_{n} ({robot.namespace})" for n, robot in enumerate(scenario.team)]
        metres = [Pose(*scenario.to_metres(x, y), heading) for x, y, heading in poses]
        return cls(names, metres, scenario.seconds_per_step, scenario.without_world)

    def take_state(self, now: float, number: int, state: RobotState) -> bool:
        """Returns whether the robot has an e-stop latched that nobody has released."""
        robot = self.robots[number]
        robot.state, robot.heard_at, robot.written_off = state, now, False
        robot.uncertainty = state.uncertainty
        self._take_sightings(now, state)
        if state.located and math.isfinite(sum(state.pose)):
            robot.pose, robot.located_at = Pose(*state.pose), now
        if not math.isnan(state.permitted_until):
            robot.permitted_until = state.permitted_until
        robot.under_way |= state.driving
        if now < self._autostart_until and robot.asked_at == -math.inf and not robot.trouble(now):
            robot.ask(now)
            self._autostart_until = min(self._autostart_until, now + self._autostart_spread)
        return bool(state.latch and state.latch != robot.released)

    def _take_sightings(self, now: float, state: RobotState) -> None:
        """A silent robot may have gone on since we last heard it."""
        for robot, row in zip(self.robots, state.sighted(len(self.robots)), strict=False):
            x, y, heading, age, uncertainty = row
            if robot.under_way and age < OLDEST and now - age > robot.located_at + 1:
                robot.pose, robot.located_at = Pose(x, y, heading), now - age
                robot.uncertainty = uncertainty

    def autostart(self, until: float, spread: float) -> None:
        """Start each robot once it is ready: before `until`, and within `spread` of the first."""
        self._autostart_until, self._autostart_spread = until, spread

    def unready(self, now: float) -> list[str]:
        return [robot.describe(now) for robot in self.robots if robot.trouble(now)]

    def unsafe_to_start(self, now: float) -> bool:
        """A robot that may be anywhere on the floor endangers the others too."""
        troubles = [robot.trouble(now) for robot in self.robots]
        return all(troubles) or ASTRAY in troubles

    def start(self, now: float) -> None:
        for robot in self.robots:
            robot.ask(now)
            robot.written_off = now - max(robot.heard_at, self._born) > self._without_world + SILENT

    def stop(self) -> None:
        self._autostart_until = -math.inf
        for robot in self.robots:
            robot.asked_at = robot.permitted_until = -math.inf

    def release_estop(self) -> None:
        """Only the latches known now are released, never one that a robot has set out of touch."""
        for robot in self.robots:
            robot.released = robot.state.latch

    def step_is_due(self, now: float, running: bool) -> bool:
        """Call this once a period. Only time in which some robot may drive counts towards a step."""
        seconds, self._ticked_at = min(now - self._ticked_at, STALE), now
        active = running and any(robot.driving(now) for robot in self.robots)
        self.idle_for = self.idle_for + seconds if running and not active else 0.0
        if not active:
            return False
        for robot in self.robots:
            robot.held_for = 0.0 if robot.driving(now) else robot.held_for + seconds
        self._left_of_step -= seconds
        if self._left_of_step > 0:
            return False
        self._left_of_step = max(self._left_of_step, -PERIOD) + self._step_seconds
        return True

    def traffic(self, now: float, run: str, running: bool, estop: bool) -> Traffic:
        self._born = min(self._born, now)
        rows = [robot.traffic(now) for robot in self.robots]
        return Traffic(run, running, estop, *map(list, zip(*rows, strict=True)))
