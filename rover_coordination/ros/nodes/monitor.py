"""The world's output for viewers. It costs nothing without subscribers, and little with them."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from rover_coordination.faults import ABSENT, DROPPED
from rover_coordination.msg import Snapshot
from rover_coordination.pace import Pace
from rover_coordination.ros.nodes import snapshots
from rover_coordination.ros.nodes.menus import Menus
from rover_coordination.ros.nodes.node import sequence
from rover_coordination.ros.nodes.rviz_output import RvizOutput
from rover_coordination.sim.formulas import sense_all
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.simd import compiled_for, floats
from rover_coordination.views.frame import Frame, FrameMaker, describe_faults, headline

MOST_NAMED = 10  # neglected POIs
NOTICES = {
    "e-stopped": "E-STOP: release it, then start",
    "paused": "Waiting for start",
    "finished": "The run has finished",
    "stopped": "The run was stopped",
}


class Monitor:
    def __init__(self, node: Any, rviz: RvizOutput) -> None:
        task, scenario = node.task, node.scenario
        self._node, self._task = node, task
        self._sensors = floats(SENSORS, scenario.rovers)
        world = task.world
        sensing = self._sensors, world.rovers, world.pois, world.sensing
        self._sense = partial(compiled_for(sense_all, *sensing), *sensing)
        self._frames = FrameMaker(scenario, world, task.record.coverage)
        self._differences = np.zeros(scenario.rovers, np.float32)
        menus = Menus(node, rviz.markers, self._frame)
        snapshots_out = node.create_publisher(Snapshot, snapshots.TOPIC, 1)
        diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        # Each output has its shortest interval, and its greatest share of the node's time.
        self._outputs: list[tuple[Any, Callable[[Frame], Any], Pace]] = [
            (snapshots_out, self._snapshot, Pace(0.09, 0.03)),
            (rviz.publisher, lambda frame: rviz.message(frame, self._notice()), Pace(0.09, 0.07)),
            (menus.publisher, menus.update, Pace(0.49, 0.02)),
            (diagnostics, self._diagnostics, Pace(0.95, 0.01)),
        ]
        node.every(0.1, self.publish, wall=True)

    def note_step(self) -> None:
        task = self._task
        self._frames.note_step()
        if task.step % task.scenario.window == 0 or task.finished:
            self._differences[:] = task.record.differences[: task.scenario.rovers]

    def publish(self, regardless: bool = False) -> None:
        for publisher, compose, pace in self._outputs:
            if (regardless or pace.due) and publisher.get_subscription_count():
                with pace.working():
                    if message := compose(self._frame()):
                        publisher.publish(message)

    def _frame(self) -> Frame:
        task, (progress, poi_labels, rover_labels, _) = self._task, self._task.captions()
        status = f"{self._node.status()}   {progress}".strip()
        frame = self._frames.frame(task.step, status, task.scores[:, 0], task.events)
        holds = self._node.stepper.holds()
        return frame._replace(poi_labels=poi_labels, rover_labels=rover_labels, holds=holds)

    def _conditions(self, frame: Frame) -> list[str]:
        """Each rover's state in words."""
        states = zip(frame.holds, frame.faults.tolist(), strict=True)
        conditions = [hold or describe_faults(flags) for hold, flags in states]
        return [
            ": ".join(filter(None, pair))
            for pair in zip_longest(conditions, self._task.captions()[3])
        ]

    def _snapshot(self, frame: Frame) -> Snapshot:
        message = snapshots.to_message(frame)
        scenario = self._node.scenario
        message.origin, message.metres_per_unit = (
            np.array(scenario.floor[:2], float),
            scenario.metres_per_unit,
        )
        message.conditions = self._conditions(frame)
        message.differences = sequence(self._differences)
        self._sense()
        message.sensors = sequence(self._sensors.T[: len(frame.rovers)])
        return message

    def _notice(self) -> str:
        """What the swarm is waiting for, or that it has ended."""
        node, status = self._node, self._node.status()
        if status not in NOTICES and all(node.stepper.holds()):
            return "Waiting for a robot to be ready"
        if status == "starting" and node.stepper.lockstep:
            count = len(node.unreported())
            return (
                f"Waiting for {count} rover nodes to start"
                if count
                else "Waiting for the simulator"
            )
        return NOTICES.get(status, "")

    def _diagnostics(self, frame: Frame) -> DiagnosticArray:
        node, levels = self._node, DiagnosticStatus
        prefix = f"{node.scenario.namespace}/" if node.scenario.namespace else ""

        def status(name: str, level: bytes, message: str, **values: object) -> DiagnosticStatus:
            pairs = [KeyValue(key=key, value=f"{value:.5g}") for key, value in values.items()]
            name = prefix + name
            return DiagnosticStatus(
                level=level, name=name, message=message, hardware_id=name, values=pairs
            )

        team = frame.curve[-1, 1] if len(frame.curve) else 0.0
        level = levels.ERROR if self._node.status() == "e-stopped" else levels.OK
        statuses = [status("world", level, headline(frame), G=team, bound=frame.bound)]
        for number, condition in enumerate(self._conditions(frame)):
            level = levels.OK if condition.startswith("healthy") else levels.WARN
            level = levels.ERROR if frame.faults[number] & (ABSENT | DROPPED) else level
            statuses.append(
                status(f"rover_{number}", level, condition, D=self._differences[number])
            )
        gaps = self._task.record.coverage.gaps(self._task.world.tables()[1])
        worst = sorted(np.flatnonzero(frame.neglected).tolist(), key=lambda poi: -gaps[poi])
        seconds = {f"POI {n}": gaps[n] * node.scenario.seconds_per_step for n in worst[:MOST_NAMED]}
        named = ", ".join(f"{name} for {gap:.0f} s" for name, gap in seconds.items())
        text = f"{len(worst)} neglected: {named}" if worst else "no POI is neglected"
        statuses.append(status("coverage", levels.WARN if worst else levels.OK, text, **seconds))
        message = DiagnosticArray(status=statuses)
        message.header.stamp = node.clock.now().to_msg()
        return message
