"""The real backend's world, which also keeps the simulator's truth for the run folder."""

from functools import partial

from geometry_msgs.msg import PoseStamped

from rover_coordination.physics.truth import Truth
from rover_coordination.ros.backends.physics.simulator import TRUTH
from rover_coordination.ros.backends.real.base_topics import Base
from rover_coordination.ros.backends.real.world import ByTheClock
from rover_coordination.ros.nodes.node import LATEST
from rover_coordination.ros.nodes.world import WorldNode
from rover_coordination.safety.timing import PERIOD


class Witness(ByTheClock):
    def __init__(self, node: WorldNode) -> None:
        self._truth = Truth(node.task)
        node.run.truth = self._truth.table
        node.every(PERIOD, self._truth.look)
        super().__init__(node)
        node.every(1.0, self._give_up_if_all_are_held)
        for number in range(self.scenario.rovers):
            topic = Base(self.scenario, number).topic(TRUTH)
            node.create_subscription(PoseStamped, topic, partial(self._take, number), LATEST)

    def _take(self, number: int, message: PoseStamped) -> None:
        self._truth.places[number] = complex(message.pose.position.x, message.pose.position.y)

    def _give_up_if_all_are_held(self) -> None:
        """Nobody can carry a simulated robot to its mark, so the steps would wait for ever."""
        if self._roster.idle_for > self.scenario.start_timeout and not self.node.done:
            reasons = "; ".join(robot.describe(self.node.now()) for robot in self._roster.robots)
            self.node.get_logger().error(f"every robot is held, so the rehearsal ends: {reasons}")
            self.node.leave_after(0)

    def _note_absences(self, now: float) -> None:
        super()._note_absences(now)
        self._truth.score()

    def _checkpoint(self, last: bool = False) -> None:
        """The simulator's state is not saved, so its run cannot be resumed."""
