"""With `without_world`: the steps that a robot scores for itself while the world node is lost."""

import math
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.faults import Event
from rover_coordination.safety.messages import RobotState
from rover_coordination.safety.roster import Roster
from rover_coordination.safety.timing import ROUND_TRIP
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.world import file_everything
from rover_coordination.tasks.observation import ObservationTask
from rover_coordination.tasks.obstructions import Obstructions

KEPT = 50  # of the world's own steps, since its checkpoint may be that far behind
MOST_AT_ONCE = 100  # steps in one record
PATIENCE = 30.0  # seconds for which a world that is behind is given the record, and not followed


class Row(NamedTuple):
    """One step of the record, with the fields of msg/Record.msg."""

    poses: Any
    faults: Any
    obstructions: Any


class LocalSteps:
    """Steps are numbered by the time since the world's last, so all robots number them alike."""

    def __init__(self, scenario: Scenario, number: int) -> None:
        self.task = task = ObservationTask(scenario.steerable(), 0, False)
        task.world, _ = task.world._replace(poi_turnover=0.0), task.score_function
        self._roster = Roster.of(scenario, task.world.tables()[0].tolist())
        self._own, self._seconds = self._roster.robots[number], scenario.seconds_per_step
        self._rows: dict[int, Row] = {}  # by step
        self._followed, self._began_at, self._behind_at = -1, -math.inf, math.inf
        self._obstructions, self._going = Obstructions(task), False
        self.alone_from: int | None = None  # the first step that has no end from the world

    def take_state(self, now: float, number: int, state: RobotState) -> None:
        self._roster.take_state(now, number, state)
        if self._own.state.alone and self.alone_from is None and self._followed >= 0:
            self.alone_from = self._followed
            self._began_at = max(self._began_at, now - self._seconds - 2 * ROUND_TRIP)

    def leads(self, now: float, step: int) -> bool:
        """Whether a world at this step has yet to catch up."""
        alone = self.alone_from is not None
        return alone and step < self.task.step and now - self._behind_at < PATIENCE

    def follow(
        self, now: float, step: int, rovers: Any, pois: Any, faults: Any, obstructed: Any
    ) -> None:
        """Take the world's step. `rovers` are x, y and heading, and `pois` x, y and value."""
        if self.leads(now, step):
            self._behind_at = min(self._behind_at, now)
            return
        task, world = self.task, self.task.world
        self.alone_from, self._behind_at = None, math.inf
        if step != self._followed:
            self._followed, self._began_at = step, now
        task.step, task.pois_used = step, len(pois[0])
        list(task.schedule.due(step))  # these have happened
        task.place_rovers(np.transpose(rovers))
        world.pois.x[: len(pois[0])], world.pois.y[: len(pois[0])] = pois[:2]
        world.pois.value[: len(pois[0])], world.faults[: len(faults)] = pois[2], faults
        file_everything(world)
        self._rows = {n: row for n, row in self._rows.items() if step - KEPT <= n < step}
        self._note_row(np.reshape(obstructed, (len(faults), -1)))

    def _note_row(self, obstructed: Any) -> None:
        """For the step that has just ended."""
        step, poses, pairs = self.task.step - 1, self.task.world.tables()[0], np.nonzero(obstructed)
        found = np.column_stack([np.full(len(pairs[0]), step), *pairs, obstructed[pairs]])
        faults = self.task.world.faults[: len(poses)].copy()
        self._rows[step] = Row(poses, faults, found.astype(np.int32))

    def advance(self, now: float) -> bool:
        """Call this once a period. Returns whether a step has ended."""
        task, robots, own = self.task, self._roster.robots, self._own.state
        self._roster.step_is_due(now, not own.stopped)  # which times the holds
        handing_over = self._going and not (own.alone or own.stopped)
        allowed = (own.carrying_on or handing_over) and self._own.is_heard(now)
        self._going = allowed and any(robot.driving(now) for robot in robots)
        if self.alone_from is None or not self._going:
            return False
        passed = int((now - self._began_at) / self._seconds)
        due = min(self.alone_from + passed, task.scenario.steps)
        if due <= task.step:
            return False
        task.step, poses = due - 1, task.world.tables()[0]
        for number, robot in enumerate(robots):
            if robot.located_at > self._began_at:
                x, y, heading = robot.pose
                poses[number] = *task.scenario.to_units(x, y), math.remainder(heading, math.tau)
            task.apply(Event(task.step, "absent", (number,), robot.observing(now)))
            task.apply(Event(task.step, "dropped", (number,), not robot.dropped))
        task.place_rovers(poses)
        self._obstructions.update(now, [robot.state for robot in robots])
        task.end_step({})
        self._note_row(task.world.pois.walls.obstructed)
        task.begin_step()
        return True

    def record(self, step: int) -> tuple[int, list[Row]]:
        """The first step from this one on that it has, and the rows that follow without a gap."""
        first = min((n for n in self._rows if n >= step), default=step)
        steps = takewhile(lambda n: n in self._rows and n < first + MOST_AT_ONCE, count(first))
        return first, [self._rows[n] for n in steps]
