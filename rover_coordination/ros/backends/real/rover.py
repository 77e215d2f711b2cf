"""A rover node on a real robot: its moves go to the guard, and it checkpoints what it learns."""

import cmath
from typing import Any

from rover_coordination.agents.checkpoint import agent_saver, restore_agent
from rover_coordination.background import Background
from rover_coordination.errors import InputError
from rover_coordination.msg import Observation, Report
from rover_coordination.ros.nodes.rover import RoverNode, RoverOutput
from rover_coordination.safety.memory import memory_path

PULSE = 0.1
HELLO = 1.0  # seconds between reports that only let the world check the settings


class GuardedOutput(RoverOutput):
    topic, frame = "rover_{}/move", "map"

    def __init__(self, node: RoverNode) -> None:
        super().__init__(node)
        self._checkpoint = memory_path(node.scenario.namespace, node.get_name())
        self._saved_window, self._command = -1, self.write((-1, 0), 0.0, 0.0)
        self._writer = Background()
        hello = Report(rover=node.number, step=-1, settings=node.digest)
        self._carrying_on: Any = None
        if node.scenario.without_world:
            from rover_coordination.ros.backends.real.carrying_on import CarryingOn

            self._carrying_on = CarryingOn(node)
        node.every(PULSE, lambda: self.commands.publish(self._command))
        node.every(HELLO, lambda: node.reports.publish(hello))

    def join(self, run: str) -> None:
        self._saved_window = -1
        if self._carrying_on:
            self._carrying_on.join(run)
        try:
            if restore_agent(self._checkpoint, run, self.node.runner.agent):
                self.node.get_logger().info("rejoined with what it had learnt")
        except InputError as error:
            self.node.get_logger().error(f"starting afresh: {error}")

    def is_new(self, step: int) -> bool:
        """A restarted world may be a step behind."""
        return step != self.node.step and not (self._carrying_on and self._carrying_on.leads(step))

    def send(self, seen: Observation, velocity: complex) -> None:
        """In the map frame, since the robot has turned a little since it was observed."""
        node, window = self.node, seen.step // self.node.scenario.window
        velocity *= cmath.rect(1, seen.rover_heading[node.number])
        self._command = self.write(
            (seen.stamp.sec, seen.stamp.nanosec), velocity.real, velocity.imag
        )
        self.commands.publish(self._command)
        if window != self._saved_window and self._writer.idle:
            self._saved_window, save = (
                window,
                agent_saver(self._checkpoint, seen.run, node.runner.agent),
            )
            node.warn_of(self._writer.start(save), "checkpoint")

    def finish(self) -> None:
        """It stays for the next run."""
