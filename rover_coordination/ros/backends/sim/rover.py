"""A simulated rover's commands pass no guard, so they must never reach a base."""

from rover_coordination.msg import Observation
from rover_coordination.ros.backends.strangers import Listeners
from rover_coordination.ros.nodes.rover import RoverNode, RoverOutput


class SimulatedOutput(RoverOutput):
    def __init__(self, node: RoverNode) -> None:
        super().__init__(node)
        topic = self.commands.topic_name
        self._listeners = Listeners(node, topic, f"{topic.rpartition('/')[0]}/odom")

    def send(self, seen: Observation, velocity: complex) -> None:
        """Nothing is sent while a listener is unknown; the observation will be repeated."""
        if self._listeners.all_known(self.commands.get_subscription_count()):
            super().send(seen, velocity)
