"""The rover node on a real robot: its moves go to the guard, and it checkpoints what it learns."""

import cmath

from rover_coordination.errors import InputError
from rover_coordination.hardware.memory import memory_path, restore_learner, save_learner
from rover_coordination.live.mind import View
from rover_coordination.msg import Observation, Report
from rover_coordination.nodes.rover import RoverNode
from rover_coordination.settings.scenario import Scenario

PULSE = 0.1
HELLO = 1.0  # seconds between reports that only let the world check the settings


class RealRoverNode(RoverNode):
    topic, frame = "rover_{}/move", "map"

    def __init__(self, scenario: Scenario, number: int) -> None:
        super().__init__(scenario, number)
        self._checkpoint = memory_path(scenario.namespace, self.get_name())
        self._saved_window = -1
        self.send((-1, 0), 0j)
        self.every(PULSE, lambda: self.commands.publish(self.command))
        hello = Report(rover=number, step=-1, settings=self.digest)
        self.every(HELLO, lambda: self.reports.publish(hello))

    def join(self, run: str) -> None:
        super().join(run)
        self._saved_window = -1
        try:
            if restore_learner(self._checkpoint, run, self.mind.learner):
                self.get_logger().info("rejoined with what it had learnt")
        except InputError as error:
            self.get_logger().error(f"starting afresh: {error}")

    def is_new(self, seen: Observation) -> bool:
        """A restarted world may be a step behind."""
        return bool(seen.step != self.mind.step)

    def answer(self, seen: Observation, view: View) -> None:
        super().answer(seen, view)
        if seen.step // self.scenario.window != self._saved_window:
            self._saved_window = seen.step // self.scenario.window
            try:
                save_learner(self._checkpoint, seen.run, self.mind.learner)
            except OSError as error:
                self.warn(f"cannot checkpoint: {error}")

    def velocity(self, view: View) -> complex:
        """In the map frame, since the robot has turned a little since it was observed."""
        return super().velocity(view) * cmath.exp(1j * float(view.rovers.heading[self.number]))

    def may_send(self) -> bool:
        return True

    def leave_after(self, seconds: float) -> None:
        """It stays for the next run."""
