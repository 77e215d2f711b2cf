"""The world node: it announces each step of its task, and scores it when its backend says so."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.background import Background
from rover_coordination.faults import DROPPED, Event
from rover_coordination.msg import Evaluation, Observation, Report, Team
from rover_coordination.pace import Pace
from rover_coordination.progress import Progress
from rover_coordination.results.audit import PLANNED, EventLog, rows_of
from rover_coordination.ros.nodes.commands import Commands
from rover_coordination.ros.nodes.live_run import LiveRun
from rover_coordination.ros.nodes.map_topic import offer_map
from rover_coordination.ros.nodes.monitor import Monitor
from rover_coordination.ros.nodes.node import LATCHED, SwarmNode, sequence
from rover_coordination.ros.nodes.observations import add_gossip, observation_of
from rover_coordination.ros.nodes.rviz_output import RvizOutput
from rover_coordination.ros.process.installation import uncompiled_advice
from rover_coordination.ros.process.launcher import is_respawned, launcher_failed
from rover_coordination.settings.poi_events import POI_KINDS
from rover_coordination.settings.scenario import Scenario


class Stepper:
    """A backend's part of the world node. It brings the poses, and calls `announce` and `conclude`."""

    lockstep = True  # whether rovers and scores must both feel an event from the same step

    def __init__(self, node: "WorldNode") -> None:
        self.node, self.task, self.scenario = node, node.task, node.scenario

    def ready(self) -> None:
        """When the node begins to run."""

    def holds(self) -> list[str]:
        """For each rover, what holds it back, if anything."""
        return [""] * self.scenario.rovers

    def start(self) -> tuple[bool, str]:
        """Returns whether the run may start, and what to add to the reply."""
        return True, ""

    def release_estop(self) -> None: ...

    def take_out(self, rover: int, out: bool, cause: str) -> None:
        """Or put it back."""
        self.node.request(Event(self.task.step, "absent", (rover,), not out), cause)

    def take_report(self, report: Report) -> None:
        """After the node has kept it, or for a greeting."""

    def stop(self) -> None:
        """Before the results are saved."""

    def close(self) -> None:
        """After the results are saved."""


class WorldNode(SwarmNode):
    def __init__(self, scenario: Scenario, stepper: type[Stepper]) -> None:
        super().__init__("world", scenario)
        rviz = RvizOutput(self)  # first, so that it can say what the wait is for
        self.run = LiveRun(scenario)
        self.task = self.run.task
        self.running, self.estopped, self._closing = scenario.autostart, False, False
        self.observation: Observation | None = None  # of the step under way, if there is one
        self._scored, self._senders = False, np.zeros(0, int)  # of the step before
        self._requests: list[tuple[Event, str]] = []  # each with its cause
        self._choices: dict[int, int] = {}
        self._teams: Any = None
        self._team_sent = 0
        self._pace, self._progress = Pace.for_saving(), Progress(scenario.steps, "steps")
        self._saver, self._log = Background(), EventLog(self.run.output.current, self.warn)
        self._observations = self.create_publisher(Observation, "world/observation", 1)
        self._evaluations = self.create_publisher(Evaluation, "world/evaluation", 10)
        self.create_subscription(
            Report, "world/reports", self._take_report, 2 * scenario.rovers + 10
        )
        self.commands = Commands(self)
        self._apply_events()
        self.stepper = stepper(self)
        if scenario.map:
            offer_map(self, scenario.map)
        self._monitor = Monitor(self, rviz)

    def ready(self) -> None:
        self.stepper.ready()
        if advice := uncompiled_advice():
            self.get_logger().warning(advice)
        scenario = self.scenario
        near = scenario.close_range * scenario.metres_per_unit
        self.get_logger().info(
            f"a step is {scenario.seconds_per_step:g} s, and a POI is fully seen from {near:.3g} m"
        )
        begun = f"{scenario.rovers} rovers, {scenario.steps} steps"
        begun = f"resumed at step {self.task.step}" if self.run.saved else begun
        self.get_logger().info(begun + ("" if self.running else "; call start to begin"))
        self.log("launch", begun + "; respawned after a crash" * is_respawned())
        if self.running:
            self.log("start", "it was running" if self.run.saved else "autostart")

    def log(self, event: str, detail: str, rover: int | str = "") -> None:
        """Add a row to events.csv."""
        self._log.add([(self.task.step, rover, event, detail)])

    def status(self) -> str:
        if self.task.finished or self.estopped:
            return "finished" if self.task.finished else "e-stopped"
        if self._closing:
            return "stopped"
        return "paused" if not self.running else "running" if self.task.step else "starting"

    def announce(self) -> None:
        """Begin a step, or say that the run is over."""
        task, scenario, briefing = self.task, self.scenario, self.task.briefing()
        self.observation = seen = observation_of(task, self._scored, self.run.name, self.digest)
        add_gossip(scenario, seen, self._senders, self.run.controllers)
        if any(briefing):
            seen.episode, seen.team_version, seen.seen, seen.choice = briefing[:4]
        if briefing.team and briefing.team_version != self._team_sent:
            self._team_sent, (description, weights) = briefing.team_version, briefing.team
            team = Team(run=self.run.name, version=self._team_sent, description=description)
            team.weights = sequence(weights)
            self._teams = self._teams or self.create_publisher(Team, "world/team", LATCHED)
            self._teams.publish(team)
        self.repeat()

    def repeat(self) -> None:
        if self.observation:
            self._observations.publish(self.observation)

    def conclude(self) -> None:
        """End the step under way, with the rovers' new poses in place."""
        task, scenario = self.task, self.scenario
        self._senders = np.flatnonzero(self._present() & (self.run.reported_at == task.step))
        task.end_step(self._choices)
        self._scored, self.observation, self._choices = True, None, {}
        self._monitor.note_step()
        for line in task.news():
            self.get_logger().info(line)
        if task.step % scenario.window == 0 or task.finished:
            message = Evaluation(step=task.step, g=float(task.scores[-1, 0]))
            message.d = sequence(task.record.differences[: scenario.rovers])
            self._evaluations.publish(message)
            self._progress.show(task.step, f"G {message.g:.4g}")
        if not task.finished:
            self._apply_events()
        if self._pace.due and self._saver.idle:
            self.warn_of(self._saver.start(partial(self._save, self.run.saver())), "save results")

    def _present(self) -> np.ndarray:
        return np.asarray(self.task.world.faults[: self.scenario.rovers] & DROPPED == 0)

    def unreported(self) -> set[int]:
        """The rovers whose controllers are missing for this step."""
        return set(
            np.flatnonzero(self._present() & (self.run.reported_at != self.task.step)).tolist()
        )

    def request(self, event: Event, cause: str = "no answer in time") -> None:
        """In lockstep, an event that rovers feel waits for the end of the step under way."""
        felt = event.rovers or event.kind in POI_KINDS
        if felt and self.observation and self.stepper.lockstep:
            self._requests.append((event, cause))
        else:
            self._tell(self.happen(event, cause))

    def waiting(self) -> list[Event]:
        return [event for event, _ in self._requests]

    def happen(self, event: Event, cause: str) -> Event | None:
        """As `Task.happen`, and with a row in events.csv."""
        if happened := self.task.happen(event):
            self._log.add(rows_of(happened, cause))
        return happened

    def _apply_events(self) -> None:
        for event in self.task.begin_step():
            self._log.add(rows_of(event, PLANNED))
            self._tell(event)
        for event, cause in self._requests:
            self._tell(self.happen(event, cause))
        self._requests.clear()

    def _tell(self, event: Event | None) -> None:
        if not event:
            return
        rovers, news = ", ".join(map(str, event.rovers)), event.detail
        if event.kind not in POI_KINDS:
            struck = f"rovers {rovers}" if rovers else f"the world {event.detail[:20]}"
            news = f"fault {'cleared from' if event.clear else 'on'} {struck}"
        seconds = event.step * self.scenario.seconds_per_step
        self.get_logger().info(f"{seconds:.0f} s, step {event.step}: {event.kind} {news}")

    def _take_report(self, report: Report) -> None:
        run, greeting = self.run, report.step < 0
        if report.run == run.name and run.take_controller(
            report.rover, report.step, report.weights
        ):
            run.compiled &= report.compiled
            if report.step == self.task.step:
                self._choices[report.rover] = report.pool
        elif self.scenario.without_world and report.step > self.task.step:
            return  # from a robot that has carried on
        elif not greeting:
            self.warn(f"ignoring a malformed report from rover {report.rover}")
            return
        self.stepper.take_report(report)

    def estop(self, cause: str) -> None:
        if not self.estopped:
            self.running, self.estopped = False, True
            self.get_logger().warning(f"e-stop {cause}: call release_estop, then start")
            self.log("estop", cause)

    def _save(self, save: Callable[[Path], object]) -> None:
        with self._pace.working(), self.run.output.saving() as draft:
            save(draft)

    def close(self) -> None:
        self._closing = True
        self.stepper.stop()
        self._progress.close()
        task, output = self.task, self.run.output
        failed = sys.exception() or launcher_failed(output)
        ending = "finished" if task.finished else "stopped by Ctrl-C or another signal"
        failure = f"failed: {sys.exception() or 'another process died'}"
        self.log("end", failure if failed else ending)
        if not task.finished:
            self.observation = Observation(
                finished=True, step=-1, run=self.run.name, settings=self.digest
            )
            self.repeat()
        self._monitor.publish(regardless=True)
        self._saver.close()
        self._log.close()
        from rover_coordination.views.summary import write_summary  # Matplotlib is slow to import

        with output.saving() as draft:
            result = self.run.saver()(draft)
            write_summary(draft, result)
        if task.step and not (failed or launcher_failed(output)):
            output.finish()
        kept = f"; the earlier ones stay in {output.path}" * output.replacing
        print(f"{result.summary()}\nResults: {output.current}{kept}", flush=True)
        self.stepper.close()
