"""The world's output for viewers. It costs nothing without subscribers, and little with them."""

from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from visualization_msgs.msg import Marker, MarkerArray

from rover_coordination.core.scoring import Scores, observer_of, score
from rover_coordination.core.sensing import SENSORS, sense
from rover_coordination.core.world import World
from rover_coordination.faults import DROPPED
from rover_coordination.msg import Snapshot
from rover_coordination.nodes import snapshots
from rover_coordination.nodes.base import sequence
from rover_coordination.nodes.markers import Markers
from rover_coordination.pace import Pace
from rover_coordination.simd import Floats, compiled_for, entry, floats
from rover_coordination.views.frame import TRAIL_STEPS, Frame, curve_of, headline, marks_of

if TYPE_CHECKING:
    from rover_coordination.nodes.world import WorldNode


@entry
def survey(world: World, sensors: Floats, scores: Scores) -> None:
    sense(sensors, world.rovers, world.rovers, world.pois, world.optics)
    score(scores, world.rovers, world.pois, world.optics)
    for poi in range(world.pois.size):
        scores.observer[poi] = observer_of(scores, poi)


class Monitor:
    def __init__(self, node: "WorldNode") -> None:
        self._node, scenario = node, node.scenario
        self._sensors = floats(SENSORS, scenario.rovers)
        self._scores = Scores.create(scenario.rovers, scenario.pois)
        self._survey = compiled_for(survey, node.mission.world, self._sensors, self._scores)
        self._differences = np.zeros(scenario.rovers, np.float32)
        self._trails: deque[Floats] = deque(maxlen=TRAIL_STEPS)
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
        node.every(0.1, self.publish)

    def note_step(self) -> None:
        mission = self._node.mission
        rovers = mission.world.rovers
        self._trails.append(np.array([rovers.x, rovers.y]))
        if mission.step % mission.scenario.window == 0:
            self._differences[:] = mission.record.differences[: rovers.size]

    def publish(self, regardless: bool = False) -> None:
        for publisher, compose, pace in self._outputs:
            if (regardless or pace.due) and publisher.get_subscription_count():
                with pace.working():
                    publisher.publish(compose(self._frame(), publisher))

    def _frame(self) -> Frame:
        mission, scenario = self._node.mission, self._node.scenario
        rovers, pois = mission.world.rovers, mission.world.pois
        self._survey(mission.world, self._sensors, self._scores)
        places = [pois.x, pois.y, pois.value / scenario.poi_value_max, self._scores.observer]
        trails = np.array(self._trails or [[rovers.x, rovers.y]])
        return Frame(
            step=mission.step,
            steps=scenario.steps,
            status=self._node.status,
            size=scenario.size,
            rovers=np.column_stack([rovers.x, rovers.y, rovers.heading])[: rovers.size],
            faults=mission.world.faults[: rovers.size],
            trails=trails.swapaxes(1, 2)[:, : rovers.size],
            pois=np.column_stack(places)[: pois.size],
            curve=curve_of(mission.team_scores, scenario.window),
            bound=scenario.bound,
            marks=marks_of(scenario, mission.events, mission.step),
        )

    def _snapshot(self, frame: Frame, _: Any) -> Snapshot:
        message = snapshots.to_message(frame)
        message.conditions, message.differences = (
            self._node.conditions(),
            sequence(self._differences),
        )
        message.sensors = sequence(self._sensors.T[: len(frame.rovers)])
        return message

    def _marker_array(self, frame: Frame, publisher: Any) -> MarkerArray:
        """A new subscriber may still show an earlier run, with more rovers or POIs."""
        before, self._marker_subscribers = (
            self._marker_subscribers,
            publisher.get_subscription_count(),
        )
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
        level = levels.ERROR if node.estopped else levels.OK
        statuses = [status("world", level, headline(frame), G=team, bound=frame.bound)]
        for number, condition in enumerate(node.conditions()):
            level = levels.OK if condition == "healthy" else levels.WARN
            level = levels.ERROR if frame.faults[number] & DROPPED else level
            statuses.append(
                status(f"rover_{number}", level, condition, D=self._differences[number])
            )
        message = DiagnosticArray(status=statuses)
        message.header.stamp = node.get_clock().now().to_msg()
        return message
