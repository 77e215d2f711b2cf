"""The world in simulation: a step ends when every rover has answered, however long that takes."""

import math
import socket
import time
from functools import partial

from nav_msgs.msg import Odometry

from rover_coordination.faults import Event
from rover_coordination.msg import Report, Tick
from rover_coordination.ros.backends.sim.patience import Patience, exists
from rover_coordination.ros.nodes.cdr import PLANAR_ODOMETRY
from rover_coordination.ros.nodes.node import LATEST, stamp_of
from rover_coordination.ros.nodes.world import Stepper, WorldNode

REPEAT_INTERVAL = 0.2
SHORTEST_PACE = 1e-3


class Lockstep(Stepper):
    def __init__(self, node: WorldNode) -> None:
        super().__init__(node)
        scenario, self._patience = node.scenario, Patience(node.scenario, time.monotonic())
        self._paced = scenario.seconds_per_step / scenario.speed >= SHORTEST_PACE
        self._due = True
        self._unplaced: set[int] = set()
        self._tick: Tick | None = None
        self._next_stamp = (-1, 0)
        for number in range(scenario.rovers):
            place = partial(self._place, number)
            self.node.create_subscription(Odometry, f"rover_{number}/odom", place, LATEST, raw=True)
        self.node.create_subscription(Tick, "simulator/tick", self._take_tick, LATEST)
        self.node.every(REPEAT_INTERVAL, self._watch)
        if self._paced:
            self.node.every(scenario.seconds_per_step / scenario.speed, self._become_due)

    def take_report(self, report: Report) -> None:
        if report.host == socket.gethostname() and exists(report.pid):
            self._patience.local_pids[report.rover] = report.pid
        self._conclude_if_ready()

    def _become_due(self) -> None:
        self._due = True
        self._begin_if_due()

    def _begin_if_due(self) -> None:
        if self.node.observation is None and (
            self.task.finished or (self.node.running and self._due)
        ):
            self._due = not self._paced
            self._patience.begin(time.monotonic(), self.task.step)
            self._unplaced, self._tick = set(range(self.scenario.rovers)), None
            self._next_stamp = stamp_of(self.task.step + 1, self.scenario.seconds_per_step)
            self.node.announce()

    def _place(self, number: int, odometry: bytes) -> None:
        pose = PLANAR_ODOMETRY.read(odometry, self._next_stamp)
        if pose is None or number not in self._unplaced:
            return
        rovers, heading = self.task.world.rovers, 2 * math.atan2(pose[2], pose[3])
        if math.isfinite(pose[0] + pose[1] + heading):
            rovers.x[number], rovers.y[number] = self.scenario.to_units(*pose[:2])
            rovers.heading[number] = heading
            self._unplaced.remove(number)
            self._conclude_if_ready()

    def _take_tick(self, tick: Tick) -> None:
        if self.node.observation and self._tick is None and tick.step == self.task.step:
            self._tick = tick
            self._drop([n for n in tick.silent if 0 <= n < self.scenario.rovers])
            self._conclude_if_ready()

    def _drop(self, rovers: list[int]) -> None:
        if rovers and self.node.happen(
            Event(self.task.step, "dropped", tuple(rovers)), "no answer"
        ):
            names = ", ".join(f"rover_{number}" for number in rovers)
            self.node.get_logger().error(
                f"step {self.task.step}: no answer from {names}; treated as stopped"
            )

    def _conclude_if_ready(self) -> None:
        seen = self.node.observation
        if seen is None or not (seen.finished or (self._tick and not self._unplaced)):
            return
        missing = self.node.unreported() if self.scenario.reports_at(seen.step) else set()
        if not missing <= set(seen.overdue):
            return
        if seen.finished:
            self.node.leave_after(0)
            return
        if missing and self.scenario.gossips:
            # Recorded as what it is, so that a replay leaves the same controllers out of the gossip.
            self.node.request(Event(seen.step, "communication", tuple(missing)))
        self.node.conclude()
        self._begin_if_due()

    def _watch(self) -> None:
        """Repeat a stalled step's observation, saying who is no longer awaited."""
        seen, waited = self.node.observation, self._patience.waited(time.monotonic())
        if seen is None:
            self._begin_if_due()
        elif waited >= REPEAT_INTERVAL:
            seen.overdue = self._patience.overdue(waited)
            if seen.step == 0 and waited > 5:
                missing, left = sorted(self.node.unreported()), self._patience.limit - waited
                awaited = f"rovers {', '.join(map(str, missing))}" if missing else "the simulator"
                self.node.warn(f"the first step waits up to {left:.0f} s more for {awaited}")
            self.node.repeat()
            self._conclude_if_ready()
