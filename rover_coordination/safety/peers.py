"""With `without_world`: a guard's contact with the other guards, which can stand in for the world's.

Each guard reports where it last knew every robot to be, and which reports it has had. A robot moves
only while more than half of the fleet answers it. Any two such groups share a robot, so two robots
that move always know of each other, even if they cannot hear each other.
"""

import math
from collections.abc import Iterable, Sequence

from rover_coordination.safety.messages import NO_CONTACT, RobotState, Traffic
from rover_coordination.safety.timing import OLDEST, ROUND_TRIP
from rover_coordination.settings.groups import LiveSettings


class Peers:
    """It takes the world's traffic in the guard's place, and gives the guard its own once a period.

    Times are on this robot's clock. A message is dated by the latest of our reports that its sender
    had, so nothing counts as fresher than it is.
    """

    def __init__(self, scenario: LiveSettings, number: int) -> None:
        self._me, self._count, self._lease = number, scenario.rovers, scenario.without_world
        self._world: Traffic | None = None
        self._world_at = self._run_began = -math.inf
        self._answers = [-math.inf] * self._count  # the date of each guard's latest message
        self._clocks = [0.0] * self._count  # and its own time in that message
        self._seen_at = [-math.inf] * self._count
        self._sightings: list[Sequence[float]] = [()] * self._count

    def take_traffic(self, now: float, traffic: Traffic) -> None:
        if not traffic.is_sound(self._count):
            return
        if self._world and self._world.run != traffic.run:
            self._run_began, self._seen_at = now, [-math.inf] * self._count
        self._world, answered = traffic, traffic.heard_at[self._me]
        self._world_at = max(self._world_at, answered) if answered <= now else self._world_at
        date = answered if now - OLDEST < answered <= now else now - OLDEST
        rows = traffic.x, traffic.y, traffic.heading, traffic.age, traffic.uncertainty
        for number, row in enumerate(zip(*rows, strict=True)):
            # A roaming robot's reports may reach the world late, and so look fresher than they are.
            self._note(number, date - row[3] - OLDEST * traffic.roaming[number], row)

    def take_state(self, now: float, number: int, state: RobotState) -> None:
        world, rows = self._world, state.sighted(self._count)
        if not (world and 0 <= number < self._count) or number == self._me:
            return
        latched = state.latch not in (0, world.released[number])
        if (latched or state.stopped) and not self._hears_world(now):
            self._world = world._replace(running=False, estop=world.estop or latched)
        self._clocks[number] = state.clock
        if rows and (date := state.heard_at[self._me]) <= now:
            self._answers[number] = max(self._answers[number], date)
            for other, row in enumerate(rows):
                if date - row[3] > self._run_began:
                    self._note(other, date - row[3], row)

    def _note(self, number: int, seen_at: float, sighting: Sequence[float]) -> None:
        if seen_at > self._seen_at[number]:
            self._seen_at[number], self._sightings[number] = seen_at, sighting

    def _rows(self, now: float) -> Iterable[Sequence[float]]:
        for (x, y, heading, _, uncertainty), at in zip(self._sightings, self._seen_at, strict=True):
            yield x, y, heading, now - at, uncertainty

    def _hears_world(self, now: float) -> bool:
        return now - self._world_at <= ROUND_TRIP

    def _answered_at(self, now: float, world: Traffic) -> float:
        """By a majority, within the time allowed; or by a world that knows where everyone is."""
        self._answers[self._me] = now
        by_majority = sorted(self._answers)[(self._count - 1) // 2]
        by_world = -math.inf if any(world.roaming) else self._world_at
        return max(by_world, min(by_majority, self._world_at + self._lease))

    def traffic(self, now: float) -> Traffic | None:
        if not (world := self._world):
            return None
        x, y, heading, age, uncertainty = zip(*self._rows(now), strict=True)
        heard_at = [self._answered_at(now, world)] * self._count
        return world._replace(
            x=x, y=y, heading=heading, age=age, uncertainty=uncertainty, heard_at=heard_at
        )

    def report(self, now: float, state: RobotState) -> RobotState:
        """The guard's state, with what its peers need. One that has never heard the world is no peer."""
        if not (world := self._world):
            return state
        if state.located:
            self._note(self._me, now, (*state.pose, 0.0, state.uncertainty))
        alone = world.running and not self._hears_world(now)
        return state._replace(
            condition=self._why_held(now) if state.condition == NO_CONTACT else state.condition,
            stopped=not world.running,
            alone=alone,
            carrying_on=alone and now - self._answered_at(now, world) <= ROUND_TRIP,
            sightings=[float(part) for row in self._rows(now) for part in row],
            heard_at=list(self._clocks),
        )

    def _why_held(self, now: float) -> str:
        if now - self._world_at > self._lease:
            return f"{NO_CONTACT} for over {self._lease:g} s"
        heard = sum(now - date <= ROUND_TRIP for date in self._answers)
        return f"hears only {heard} of {self._count} robots; the others may be moving"
