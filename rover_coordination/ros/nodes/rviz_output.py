"""The `markers` topic. It keeps its last message, so RViz has something to show from the start."""

from typing import Any

from visualization_msgs.msg import Marker, MarkerArray

from rover_coordination.ros.nodes.markers import Markers
from rover_coordination.ros.nodes.node import LATCHED, SwarmNode
from rover_coordination.views.frame import Frame

PREPARING = "Waiting for the world node: a first start compiles for a minute"
PROCESS_BYTES = 12  # of an endpoint's identifier, which in DDS name its process


class RvizOutput:
    def __init__(self, node: SwarmNode) -> None:
        self._node, self.markers = node, Markers(node.scenario)
        self._subscribers, self._rank = 0, (0, 1)
        self.publisher = node.create_publisher(MarkerArray, "markers", LATCHED)
        self.publisher.publish(MarkerArray(markers=_wipe() + self.markers.waiting(PREPARING)))

    def message(self, frame: Frame, notice: str) -> MarkerArray:
        """A new subscriber may still show an earlier run, with more rovers or POIs."""
        before, self._subscribers = self._subscribers, self.publisher.get_subscription_count()
        swarms = self._swarms_in_view()
        rank = swarms.index(self._node.get_namespace()), len(swarms)
        if rank[1] >= self._rank[1] and rank != self._rank:  # one that has ended is still in view
            self._rank = rank
            self.markers.take_rank(*rank)
        wipe = _wipe() * (self._subscribers > before)
        return MarkerArray(markers=wipe + self.markers.of(frame, notice))

    def _swarms_in_view(self) -> list[str]:
        """The namespaces of those that share a viewer with this one, and its own."""
        node, own = self._node, self._node.get_namespace()

        def viewers(namespace: str) -> set[bytes]:
            found = node.get_subscriptions_info_by_topic(f"{namespace.rstrip('/')}/markers")
            return {bytes(each.endpoint_gid[:PROCESS_BYTES]) for each in found}

        worlds = {space for name, space in node.get_node_names_and_namespaces() if name == "world"}
        return sorted({own, *(space for space in worlds - {own} if viewers(space) & viewers(own))})


def _wipe() -> list[Any]:
    return [Marker(action=Marker.DELETEALL)]
