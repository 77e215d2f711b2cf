"""The `markers` topic. It keeps its last message, so RViz has something to show from the start."""

from typing import Any

from visualization_msgs.msg import Marker, MarkerArray

from rover_coordination.ros.nodes.markers import Markers
from rover_coordination.ros.nodes.node import LATCHED, SwarmNode
from rover_coordination.views.frame import Frame

PREPARING = "Waiting for the world node: a first start compiles for a minute"


class RvizOutput:
    def __init__(self, node: SwarmNode) -> None:
        self._node, self.markers = node, Markers(node.scenario)
        self._subscribers, self._rank = 0, (0, 1)
        self.publisher = node.create_publisher(MarkerArray, "markers", LATCHED)
        self.publisher.publish(MarkerArray(markers=_wipe() + self.markers.waiting(PREPARING)))

    def message(self, frame: Frame, notice: str) -> MarkerArray:
        """A new subscriber may still show an earlier run, with more rovers or POIs."""
        node, before, self._subscribers = (
            self._node,
            self._subscribers,
            self.publisher.get_subscription_count(),
        )
        graph = node.get_node_names_and_namespaces()
        swarms = sorted(
            {node.get_namespace(), *(space for name, space in graph if name == "world")}
        )
        rank = swarms.index(node.get_namespace()), len(swarms)
        if rank[1] >= self._rank[1] and rank != self._rank:  # one that has ended is still in view
            self._rank = rank
            self.markers.take_rank(*rank)
        return MarkerArray(
            markers=_wipe() * (self._subscribers > before) + self.markers.of(frame, notice)
        )


def _wipe() -> list[Any]:
    return [Marker(action=Marker.DELETEALL)]
