"""The world on hardware: steps go by the clock, and nobody is waited for."""

import math
import shlex
import time
from importlib.util import find_spec

from rover_coordination.background import Background
from rover_coordination.errors import InputError
from rover_coordination.faults import DROPPED, Event
from rover_coordination.msg import Note, Report, RobotState, Traffic
from rover_coordination.pace import Pace
from rover_coordination.results.folder import CHECKPOINT
from rover_coordination.ros.backends.real.catching_up import CatchingUp
from rover_coordination.ros.backends.real.guard_calls import GuardCalls
from rover_coordination.ros.backends.real.states import state_of
from rover_coordination.ros.nodes.node import LATEST, best_effort
from rover_coordination.ros.nodes.world import Stepper, WorldNode
from rover_coordination.ros.process.fingerprint import mismatch
from rover_coordination.ros.process.isolation import already_running
from rover_coordination.ros.process.launcher import is_respawned
from rover_coordination.safety.roster import SILENT, Roster
from rover_coordination.safety.timing import PERIOD, Wakefulness
from rover_coordination.tasks.obstructions import Obstructions

LISTENING = 2.0  # seconds in which a new world makes sure that it is the only one
REPEAT_INTERVAL = 0.2
FAREWELL, INSISTENCE = 2.0, 1.0


class ByTheClock(Stepper):
    lockstep = False

    def __init__(self, node: WorldNode) -> None:
        super().__init__(node)
        scenario, saved = node.scenario, node.run.saved
        self._writer, self._obstructions = Background(), Obstructions(self.task)
        self._roster = roster = Roster.of(scenario, self.task.world.tables()[0].tolist())
        self._catching_up = CatchingUp(node, roster) if scenario.without_world else None
        self._checkpoints, self._checkpointed = (
            Pace(0.5, 0.05),
            (False, False, len(self.task.events)),
        )
        # A world that runs moves no robot by that alone: each guard also needs a person's word.
        node.running = self._autostart = scenario.autostart and not (saved or is_respawned())
        if saved:
            node.running = bool(saved["running"] and (is_respawned() or scenario.without_world))
            node.estopped = bool(saved["estopped"])
            for robot, under_way in zip(roster.robots, saved["under_way"].tolist(), strict=True):
                robot.under_way = under_way
        self._traffic = node.create_publisher(Traffic, "world/traffic", LATEST)
        node.create_subscription(Traffic, "world/traffic", self._take_traffic, LATEST)
        states = best_effort(2 * scenario.rovers)
        node.create_subscription(RobotState, "world/robots", self._take_state, states)
        node.create_subscription(Note, "world/notes", self._take_note, 100)
        self._calls = GuardCalls(node)
        self._logged_holds = [""] * scenario.rovers
        node.every(PERIOD, self._tick)
        node.every(REPEAT_INTERVAL, node.repeat)
        if find_spec("tf2_msgs"):
            from rover_coordination.ros.backends.real.transforms import MapTransforms

            MapTransforms(node, roster)

    def ready(self) -> None:
        scenario, self._born = self.scenario, self.node.now()
        self._wakefulness = Wakefulness(self._born)
        if self._autostart:
            spread = max(scenario.rejoin_within, LISTENING)
            self._roster.autostart(self._born + scenario.start_timeout, spread)

    def holds(self) -> list[str]:
        return [robot.condition(self.node.now()) for robot in self._roster.robots]

    def start(self) -> tuple[bool, str]:
        now = self.node.now()
        refusal, unready = self._wakefulness.refusal(now), "; ".join(self._roster.unready(now))
        if refusal or (self._roster.unsafe_to_start(now) and not self.node.running):
            return False, refusal or unready
        self._roster.start(now)
        return True, f", without {unready}" * bool(unready)

    def release_estop(self) -> None:
        self._roster.release_estop()

    def take_out(self, rover: int, out: bool, cause: str) -> None:
        self._calls.ask(rover, "take_out" if out else "put_back", cause)

    def _fits(self, node: str, message: Report | RobotState) -> bool:
        if not 0 <= message.rover < self.scenario.rovers:
            self.node.warn(f"ignoring a {node} number {message.rover}, which is not in this fleet")
            return False
        if differing := mismatch(self.node.digest, message.settings):
            robot = self._roster.robots[message.rover]
            robot.misfit_at, robot.misfit = self.node.now(), f"its {node} differs in {differing}"
            self.node.warn(robot.describe(self.node.now()))
        return not differing

    def take_report(self, report: Report) -> None:
        if report.step < 0:
            self._fits("rover node", report)

    def _take_traffic(self, traffic: Traffic) -> None:
        if traffic.run != self.node.run.name:
            if not any(robot.under_way for robot in self._roster.robots):
                raise InputError(already_running(self.scenario.namespace, "world"))
            self.node.warn("another world is publishing on this domain and namespace")

    def _take_state(self, state: RobotState) -> None:
        if not self._fits("guard", state):
            return
        number = state.rover
        if self._roster.take_state(self.node.now(), number, state_of(state)):
            self.node.estop(f"latched on {self.scenario.team[number].namespace}")
        rovers, (x, y, heading) = self.task.world.rovers, self._roster.robots[number].pose
        rovers.x[number], rovers.y[number] = self.scenario.to_units(x, y)
        rovers.heading[number] = math.remainder(heading, math.tau)

    def _take_note(self, note: Note) -> None:
        self.node.log(note.event[:40], note.detail, note.rover)

    def _log_holds(self) -> None:
        before, self._logged_holds = self._logged_holds, self.holds()
        for number, (was, hold) in enumerate(zip(before, self._logged_holds, strict=True)):
            if hold != was:
                self.node.log("hold" if hold else "free", hold or f"was: {was}", number)

    def _tick(self) -> None:
        now, roster = self.node.now(), self._roster
        self._wakefulness.tick(now)
        if now - self._born < LISTENING:
            return
        self._publish_traffic()
        self._log_holds()
        behind = self._catching_up and self._catching_up.waits(now)
        if self.task.finished:
            if self.node.observation is None:
                self.node.announce()
            self.node.leave_after(FAREWELL if self.node.unreported() else 0)
        elif roster.step_is_due(now, self.node.running and not behind):
            if self.node.observation:
                self._note_absences(now)
                self._note_obstructions(now)
                self.node.conclude()
            self.task.note_places()
            self._note_failures(now)
            self.node.announce()
        elif roster.idle_for > SILENT:
            waiting = "; ".join(robot.describe(now) for robot in roster.robots)
            self.node.warn(f"no robot is ready, so the steps wait: {waiting}")
        self._checkpoint()

    def _note_absences(self, now: float) -> None:
        """Before a step is scored, so that only a robot with a trusted pose observes."""
        for number, robot in enumerate(self._roster.robots):
            event = Event(self.task.step, "absent", (number,), robot.observing(now))
            self.node.happen(event, robot.condition(now) or "its reports")

    def _note_obstructions(self, now: float) -> None:
        robots = self._roster.robots
        for number, news in self._obstructions.update(now, [robot.state for robot in robots]):
            self.node.get_logger().warning(f"{robots[number].name} {news}, and gives it up")
            self.node.log("gave_up", news, number)

    def _note_failures(self, now: float) -> None:
        for number, robot in enumerate(self._roster.robots):
            if robot.dropped != bool(self.task.world.faults[number] & DROPPED):
                event = Event(self.task.step, "dropped", (number,), not robot.dropped)
                self.node.request(event, robot.condition(now) or "it drives")
                if robot.dropped:
                    self.node.get_logger().error(f"carrying on without {robot.describe(now)}")

    def _publish_traffic(self) -> None:
        running = self.node.running and not self.task.finished
        if not running:
            self._roster.stop()
        traffic = self._roster.traffic(
            self.node.now(), self.node.run.name, running, self.node.estopped
        )
        self._traffic.publish(Traffic(settings=self.node.digest, **traffic._asdict()))

    def _checkpoint(self, last: bool = False) -> None:
        node = self.node
        switches = node.running, node.estopped, len(self.task.events)
        due = switches != self._checkpointed or (node.running and self._checkpoints.due)
        if due and (last or self._writer.idle):
            self._checkpointed, under_way = (
                switches,
                [robot.under_way for robot in self._roster.robots],
            )
            with self._checkpoints.working():
                write = node.run.checkpointer(
                    running=node.running, estopped=node.estopped, under_way=under_way
                )
            node.warn_of(self._writer.start(write), "checkpoint")

    def stop(self) -> None:
        """An operator's Ctrl-C leaves a checkpoint that resumes only on `start`."""
        self.node.running = False
        # Silence would not stop robots that can carry on, so a lost message must not matter.
        insisting = self._catching_up and any(robot.under_way for robot in self._roster.robots)
        if insisting or self.node.now() - self._born >= LISTENING:
            self._publish_traffic()
            self._checkpoint(last=True)
        for _ in range(round(INSISTENCE / PERIOD) if insisting else 0):
            time.sleep(PERIOD)
            self._publish_traffic()
        self._writer.close()

    def close(self) -> None:
        if self.task.finished:
            (self.node.run.output.path / CHECKPOINT).unlink(missing_ok=True)
        elif (self.node.run.output.current / CHECKPOINT).exists():
            ending = f"out:={shlex.quote(str(self.node.run.output.path))} overwrite:=false"
            print(f"To resume, repeat the command and add {ending}", flush=True)
