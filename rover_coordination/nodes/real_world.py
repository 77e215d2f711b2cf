"""The world on hardware: steps go by the clock, and nobody is waited for."""

import math
import time

import numpy as np
from std_srvs.srv import Trigger

from rover_coordination.errors import InputError
from rover_coordination.faults import DROPPED, Event
from rover_coordination.hardware.guard import ASTRAY, PERIOD
from rover_coordination.live import checkpoint
from rover_coordination.live.fingerprint import mismatch
from rover_coordination.live.isolation import already_running
from rover_coordination.msg import Report, RobotState, Traffic
from rover_coordination.nodes.base import LATEST, best_effort
from rover_coordination.nodes.world import WorldNode
from rover_coordination.pace import Pace
from rover_coordination.settings.scenario import Scenario

LISTENING = 2.0  # seconds in which a new world makes sure that it is the only one
SILENT = 2.0  # seconds without a guard's report, or with a failure, before a robot is dropped
REPEAT_INTERVAL = 0.2
RESUMES_UNASKED_WITHIN = 60.0
FAREWELL = 2.0


class RealWorld(WorldNode):
    def __init__(self, scenario: Scenario) -> None:
        saved, count = checkpoint.unfinished(scenario), scenario.rovers
        mission = self.mission_class(scenario, resuming=saved is not None)
        if saved:
            checkpoint.restore(mission, saved)
        super().__init__(mission)
        self._born = self._step_ends = time.monotonic()
        self._states = [RobotState(condition="silent", failed=True) for _ in range(count)]
        self._heard_at, self._located_at = np.full((2, count), -math.inf)
        self._misfits: list[tuple[float, str]] = [(-math.inf, "")] * count
        self._well_at = np.full(count, self._born + LISTENING)
        self._under_way, self._released = [False] * count, [0] * count
        self._checkpoints, self._checkpointed = Pace(0.5, 0.05), (False, False)
        if saved:
            recent = 0 <= time.time() - saved["time"] < RESUMES_UNASKED_WITHIN
            self.running, self.estopped = bool(saved["running"] and recent), bool(saved["estopped"])
            self._under_way = saved["under_way"].tolist()
        self._traffic = self.create_publisher(Traffic, "world/traffic", LATEST)
        self.create_subscription(Traffic, "world/traffic", self._take_traffic, LATEST)
        self.create_subscription(
            RobotState, "world/robots", self._take_state, best_effort(2 * count)
        )
        self.every(PERIOD, self._tick)
        self.every(REPEAT_INTERVAL, self.repeat)
        begun = (
            f"resumed at step {mission.step}"
            if saved
            else f"{count} robots, {scenario.steps} steps"
        )
        self.get_logger().info(begun + ("" if self.running else "; call start to move"))

    def conditions(self) -> list[str]:
        held = [self._trouble(n) or state.condition for n, state in enumerate(self._states)]
        return [hold or faults for hold, faults in zip(held, super().conditions(), strict=True)]

    def _trouble(self, number: int) -> str:
        """Why a robot cannot take part now, or nothing."""
        now, (heard_at, misfit) = time.monotonic(), self._misfits[number]
        if now - heard_at < 2 * SILENT:
            return misfit
        if now - self._heard_at[number] > SILENT:
            return "silent"
        return self._states[number].condition if self._states[number].failed else ""

    def _absent(self) -> list[str]:
        return [self._describe(n) for n in range(self.scenario.rovers) if self._trouble(n)]

    def start(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """A robot that may be anywhere on the floor endangers the others too."""
        absent = self._absent()
        unsafe = len(absent) == self.scenario.rovers or any(ASTRAY in each for each in absent)
        if unsafe and not (self.estopped or self.running):
            response.success, response.message = False, f"not started: {'; '.join(absent)}"
            return response
        response = super().start(request, response)
        if response.success and absent:
            response.message += f", for now without {'; '.join(absent)}"
        return response

    def release_estop(
        self, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        """Only the latches known now are released, never one that a robot has set out of touch."""
        self._released = [state.latch for state in self._states]
        return super().release_estop(request, response)

    def _describe(self, number: int) -> str:
        trouble = self._trouble(number) or self._states[number].condition
        return f"rover_{number} ({self.scenario.team[number].namespace}): {trouble}"

    def _fits(self, node: str, message: Report | RobotState) -> bool:
        if not 0 <= message.rover < self.scenario.rovers:
            self.warn(f"ignoring a {node} number {message.rover}, which is not in this fleet")
            return False
        if differing := mismatch(self.digest, message.settings):
            self._misfits[message.rover] = time.monotonic(), f"its {node} differs in {differing}"
            self.warn(self._describe(message.rover))
        return not differing

    def take_report(self, report: Report) -> bool:
        if report.step < 0:
            return self._fits("rover node", report)
        return super().take_report(report)

    def _take_traffic(self, traffic: Traffic) -> None:
        if traffic.run != self.mission.run:
            if not any(self._under_way):
                raise InputError(already_running(self.scenario.namespace, "world"))
            self.warn("another world is publishing on this domain and namespace")

    def _take_state(self, state: RobotState) -> None:
        number, now = state.rover, time.monotonic()
        if not self._fits("guard", state):
            return
        self._states[number], self._heard_at[number] = state, now
        if not self._trouble(number):
            self._well_at[number] = now
        if state.latch and state.latch != self._released[number]:
            self.estop(f"latched on {self.scenario.team[number].namespace}")
        if state.located and np.isfinite(state.pose).all():
            rovers, (x, y, heading) = self.mission.world.rovers, state.pose
            rovers.x[number], rovers.y[number] = self.scenario.to_units(x, y)
            rovers.heading[number] = math.remainder(heading, math.tau)
            self._located_at[number] = now
        self._under_way[number] |= not state.condition

    def _tick(self) -> None:
        now = time.monotonic()
        if now - self._born < LISTENING:
            return
        self._publish_traffic()
        if self.mission.finished:
            if self.observation is None:
                self.announce()
            self.leave_after(FAREWELL if self.unreported() else 0)
        elif not self.running:
            self._step_ends = now
        elif all(map(self._trouble, range(self.scenario.rovers))):
            self._step_ends = now
            self.warn(f"no robot is ready, so the steps wait: {'; '.join(self._absent())}")
        elif now >= self._step_ends:
            self._step_ends = max(self._step_ends, now - PERIOD) + self.scenario.seconds_per_step
            if self.observation:
                self.conclude()
            self._note_failures()
            self.announce()
        self._checkpoint()

    def _note_failures(self) -> None:
        for number in range(self.scenario.rovers):
            ailing = bool(time.monotonic() - self._well_at[number] > SILENT)
            if ailing != bool(self.mission.world.faults[number] & DROPPED):
                self.request(Event(self.mission.step, "dropped", (number,), clear=not ailing))
                if ailing:
                    self.get_logger().error(f"carrying on without {self._describe(number)}")

    def _publish_traffic(self) -> None:
        rovers, running = self.mission.world.rovers, self.running and not self.mission.finished
        x, y = self.scenario.to_metres(*np.array([rovers.x, rovers.y], float)[:, : rovers.size])
        traffic = Traffic(
            run=self.mission.run, settings=self.digest, running=running, estop=self.estopped
        )
        traffic.x, traffic.y = x.tolist(), y.tolist()
        traffic.age = np.minimum(time.monotonic() - self._located_at, 1e6).tolist()
        traffic.under_way, traffic.released = self._under_way, self._released
        self._traffic.publish(traffic)

    def _checkpoint(self) -> None:
        switches = self.running, self.estopped
        if switches != self._checkpointed or (self.running and self._checkpoints.due):
            self._checkpointed = switches
            try:
                with self._checkpoints.working():
                    state = {"running": self.running, "estopped": self.estopped}
                    checkpoint.save(self.mission, under_way=self._under_way, **state)
            except OSError as error:
                self.warn(f"cannot checkpoint: {error}")

    def close(self) -> None:
        """An operator's Ctrl-C leaves a checkpoint that resumes only on `start`."""
        self.running = False
        if time.monotonic() - self._born >= LISTENING:
            self._publish_traffic()
            self._checkpoint()
        super().close()
        if self.mission.finished:
            (self.mission.folder / checkpoint.NAME).unlink(missing_ok=True)
        elif (self.mission.folder / checkpoint.NAME).exists():
            print(f"To resume, repeat the command with out:={self.mission.folder}", flush=True)
