"""The world's output for viewers. It costs nothing without subscribers, and little with them."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from visualization_msgs.msg import Marker, MarkerArray

from rover_coordination.faults import ABSENT, DROPPED
from rover_coordination.msg import Snapshot
from rover_coordination.pace import Pace
from rover_coordination.ros.nodes import snapshots
from rover_coordination.ros.nodes.markers import Markers
from rover_coordination.ros.nodes.node import SwarmNode, sequence
from rover_coordination.sim.formulas import sense_all
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.simd import compiled_for, floats
from rover_coordination.tasks.task import Task
from rover_coordination.views.frame import Frame, FrameMaker, describe_faults, headline

MOST_NAMED = 10  # neglected POIs


class Monitor:
    def __init__(
        self, node: SwarmNode, task: Task, status: Callable[[], str], holds: Callable[[], list[str]]
    ) -> None:
        self._node, self._task, self._status, self._holds, scenario = (
            node,
            task,
            status,
            holds,
            node.scenario,
        )
        self._sensors = floats(SENSORS, scenario.rovers)
        world = task.world
        sensing = self._sensors, world.rovers, world.pois, world.sensing
        self._sense = partial(compiled_for(sense_all, *sensing), *sensing)
        self._frames = FrameMaker(scenario, world, task.record.coverage)
        self._differences = np.zeros(scenario.rovers, np.float32)
        self._markers = Markers(
            (scenario.floor.left, scenario.floor.bottom), scenario.metres_per_unit
        )
        self._marker_subscribers = 0
        # Each output has its shortest interval, and its greatest share of the node's time.
        self._outputs = [
            (node.create_publisher(Snapshot, snapshots.TOPIC, 1), self._snapshot, Pace(0.09, 0.03)),
            (
                node.create_publisher(MarkerArray, "markers", 1),
                self._marker_array,
                Pace(0.09, 0.08),
            ),
            (
                node.create_publisher(DiagnosticArray, "/diagnostics", 1),
                self._diagnostics,
                Pace(0.95, 0.02),
            ),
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
                    publisher.publish(compose(self._frame(), publisher))

    def _frame(self) -> Frame:
        task, (progress, poi_labels, rover_labels, _) = self._task, self._task.captions()
        status = f"{self._status()}   {progress}".strip()
        frame = self._frames.frame(task.step, status, task.scores[:, 0], task.events)
        return frame._replace(poi_labels=poi_labels, rover_labels=rover_labels, holds=self._holds())

    def _conditions(self, frame: Frame) -> list[str]:
        """Each rover's state in words."""
        states = zip(frame.holds, frame.faults.tolist(), strict=True)
        conditions = [hold or describe_faults(flags) for hold, flags in states]
        return [
            ": ".join(filter(None, pair))
            for pair in zip_longest(conditions, self._task.captions()[3])
        ]

    def _snapshot(self, frame: Frame, _: Any) -> Snapshot:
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

    def _marker_array(self, frame: Frame, publisher: Any) -> MarkerArray:
        """A new subscriber may still show an earlier run, with more rovers or POIs."""
        before = self._marker_subscribers
        self._marker_subscribers = publisher.get_subscription_count()
        wipe = [Marker(action=Marker.DELETEALL)] if self._marker_subscribers > before else []
        return MarkerArray(markers=wipe + self._markers.of(frame))

    def _diagnostics(self, frame: Frame, _: Any) -> DiagnosticArray:
        node, levels = self._node, DiagnosticStatus
        prefix = f"{node.scenario.namespace}/" if node.scenario.namespace else ""

        def status(name: str, level: bytes, message: str, **values: object) -> DiagnosticStatus:
            pairs = [KeyValue(key=key, value=f"{value:.5g}") for key, value in values.items()]
            name = prefix + name
            return DiagnosticStatus(
                level=level, name=name, message=message, hardware_id=name, values=pairs
            )

        team = frame.curve[-1, 1] if len(frame.curve) else 0.0
        level = levels.ERROR if self._status() == "e-stopped" else levels.OK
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
