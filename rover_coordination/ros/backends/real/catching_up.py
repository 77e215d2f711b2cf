"""The world node's part of `without_world`: it scores the steps that it missed, from robots' records."""

import math
from itertools import product
from typing import Any

import numpy as np

from rover_coordination.faults import KINDS, Event
from rover_coordination.msg import Record
from rover_coordination.ros.nodes.world import WorldNode
from rover_coordination.safety.roster import Roster
from rover_coordination.safety.timing import ROUND_TRIP
from rover_coordination.sim.plausibility import plausible
from rover_coordination.tasks.local_steps import KEPT

PATIENCE = 5.0  # seconds for which a world that has been away waits for a record
FOR_ANOTHER = 1.5  # seconds in which another robot may have steps that a record lacks
SETTLING = 1.0  # seconds after a record, in which guards may still say that they are alone


class CatchingUp:
    def __init__(self, node: WorldNode, roster: Roster) -> None:
        self._node, self._robots, self._gap_since = node, roster.robots, math.inf
        self._active_at = self._away_at = self._alone_at = self._caught_up_at = -math.inf
        node.create_subscription(Record, "world/records", self._take, node.scenario.rovers)

    def waits(self, now: float) -> bool:
        """Call this once a period. Returns whether the world must not yet end a step of its own."""
        if self._node.run.saved and self._node.observation is None:
            self._node.announce()
        if now - self._active_at > ROUND_TRIP:
            self._away_at = now
        for robot in self._robots:
            self._active_at = now if robot.driving(now) else self._active_at
            self._alone_at = now if robot.state.alone and robot.is_heard(now) else self._alone_at
        behind = self._alone_at > self._caught_up_at + SETTLING
        return behind and now - min(self._away_at, self._alone_at) < PATIENCE

    def _take(self, record: Record) -> None:
        node, task, scenario = self._node, self._node.task, self._node.scenario
        steps = len(record.faults) // scenario.rovers
        if not self._is_sound(record):
            node.warn(f"ignoring a malformed record from rover {record.rover}")
            return
        if steps and record.first > task.step:
            self._gap_since = min(self._gap_since, node.now())
            if node.now() - self._gap_since < FOR_ANOTHER:
                return
        if steps and task.step < (end := min(record.first + steps, scenario.steps)):
            self._gap_since, first = math.inf, task.step
            self._fill(record, end)
            news = f"steps {first} to {end - 1}, from the record of rover_{record.rover}"
            node.get_logger().info(f"filled in {news}")
            node.log("catch_up", news)
            node.announce()
        if task.step >= record.latest:
            self._caught_up_at = node.now()

    def _is_sound(self, record: Record) -> bool:
        node, scenario, cells = self._node, self._node.scenario, len(record.faults)
        whole = not (cells % scenario.rovers or len(record.obstructions) % 4)
        placed = len(record.poses) == 3 * cells and plausible(np.array(record.poses))
        latest = node.task.step + scenario.without_world / scenario.seconds_per_step + 2 * KEPT
        return record.run == node.run.name and whole and placed and record.first <= latest

    def _fill(self, record: Record, end: int) -> None:
        """In steps that no robot has recorded they all stood, where the record then begins."""
        node, task, world = self._node, self._node.task, self._node.task.world
        faults: Any = np.reshape(record.faults, (-1, node.scenario.rovers))
        poses = np.reshape(record.poses, (*faults.shape, 3))
        found, frozen = np.reshape(record.obstructions, (-1, 4)), world._replace(poi_turnover=0.0)
        while task.step < end:
            row = max(task.step - record.first, 0)
            task.place_rovers(poses[row])
            obstructed = np.zeros((node.scenario.rovers, task.pois_used), np.int32)
            for _, rover, poi, how in found[found[:, 0] == record.first + row].tolist():
                obstructed[rover : rover + 1, poi : poi + 1] = how
            world.pois.walls.obstruct(obstructed)
            for (number, flags), kind in product(enumerate(faults[row]), ("absent", "dropped")):
                event = Event(task.step, kind, (number,), not flags & KINDS[kind])
                node.happen(event, f"as rover_{record.rover} recorded")
            task.world = frozen if task.step >= record.alone_from else world
            node.conclude()
        task.world = world
