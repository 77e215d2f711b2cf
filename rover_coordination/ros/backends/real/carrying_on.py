"""A rover node's part of `without_world`: it makes its own observations, and keeps a record."""

from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from rover_coordination.errors import InputError
from rover_coordination.faults import DROPPED
from rover_coordination.msg import Observation, Record, Report, RobotState
from rover_coordination.ros.backends.real.states import state_of
from rover_coordination.ros.nodes.node import LATEST, best_effort, sequence
from rover_coordination.ros.nodes.observations import add_gossip, observation_of
from rover_coordination.ros.nodes.rover import RoverNode, decode
from rover_coordination.ros.process.fingerprint import mismatch
from rover_coordination.safety.timing import PERIOD
from rover_coordination.tasks.local_steps import LocalSteps, Row


class CarryingOn:
    def __init__(self, node: RoverNode) -> None:
        self._node, self._run, size = node, "", node.scenario.rovers
        self._steps: LocalSteps | None = None
        LocalSteps(node.scenario, node.number)  # which compiles its kernels before they are needed
        self._controllers = np.zeros((size, node.runner.weights), np.float32)
        self._reported_at = np.full(size, -1)
        self._records = node.create_publisher(Record, "world/records", 1)
        node.create_subscription(Observation, "world/observation", self._follow, LATEST, raw=True)
        everyone = best_effort(2 * size)
        node.create_subscription(RobotState, "world/robots", self._take_state, everyone)
        node.create_subscription(Report, "world/reports", self._take_report, everyone)
        node.every(PERIOD, self._tick)

    def join(self, run: str) -> None:
        self._run, self._steps = run, None
        self._reported_at.fill(-1)

    def leads(self, step: int) -> bool:
        return bool(self._steps and self._steps.leads(self._node.now(), step))

    def _follow(self, data: bytes) -> None:
        """A world that is behind repeats its observation, and so asks for the record from there."""
        node = self._node
        seen, decoded = decode(data, *node.sizes)
        if seen.run != self._run or decoded is None or seen.step > seen.steps:
            return
        try:
            self._steps = steps = self._steps or LocalSteps(
                node.scenario.replace(steps=seen.steps), node.number
            )
        except InputError as error:
            node.warn(f"cannot carry on without the world: {error}")
            return
        if steps.alone_from is not None:
            self._send_record(steps, steps.alone_from, seen.step)
        rovers = seen.rover_x, seen.rover_y, seen.rover_heading
        pois = seen.poi_x, seen.poi_y, seen.poi_value
        fits = len(seen.obstructed) == len(seen.faults) * len(seen.poi_x)
        steps.follow(node.now(), seen.step, rovers, pois, seen.faults, seen.obstructed * fits)

    def _send_record(self, steps: LocalSteps, alone_from: int, step: int) -> None:
        record = Record(
            run=self._run, rover=self._node.number, latest=steps.task.step, alone_from=alone_from
        )
        record.first, rows = steps.record(step)
        for name, parts in zip(Row._fields, zip(*rows, strict=True), strict=False):
            setattr(record, name, sequence(np.concatenate(parts)))
        self._records.publish(record)

    def _is_ours(self, message: Any) -> bool:
        return bool(0 <= message.rover < len(self._controllers))

    def _take_state(self, state: RobotState) -> None:
        if self._steps and self._is_ours(state) and not mismatch(self._node.digest, state.settings):
            self._steps.take_state(self._node.now(), state.rover, state_of(state))

    def _take_report(self, report: Report) -> None:
        fits = len(report.weights) == self._controllers.shape[1]
        if report.run == self._run and self._is_ours(report) and fits:
            self._controllers[report.rover] = report.weights
            self._reported_at[report.rover] = report.step

    def _tick(self) -> None:
        node = self._node
        if self._steps and self._steps.advance(node.now()):
            task = self._steps.task
            seen = observation_of(task, True, self._run, node.digest)
            present = task.world.faults[: len(self._controllers)] & DROPPED == 0
            senders = np.flatnonzero(present & (self._reported_at == task.step - 1))
            add_gossip(task.scenario, seen, senders, self._controllers)
            node.observe(serialize_message(seen))
