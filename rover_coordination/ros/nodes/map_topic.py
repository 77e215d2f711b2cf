"""Publishes the scenario's map, unless a map server or a SLAM node already does."""

import math

from nav_msgs.msg import OccupancyGrid

from rover_coordination.ros.nodes.node import LATCHED, SwarmNode, sequence
from rover_coordination.settings.maps import Map

TOPIC = "map"
LISTENING = 1.0  # seconds, in which another publisher would be discovered


def offer_map(node: SwarmNode, source: Map) -> None:
    """A second map would make AMCL start afresh."""

    def publish_if_missing() -> None:
        if not node.count_publishers(node.resolve_topic_name(TOPIC)):
            node.create_publisher(OccupancyGrid, TOPIC, LATCHED).publish(to_message(source))

    node.every(LISTENING, publish_if_missing, wall=True)


def to_message(source: Map) -> OccupancyGrid:
    message, (x, y, yaw) = OccupancyGrid(), source.origin
    message.header.frame_id, info = "map", message.info
    message.data, (info.height, info.width) = sequence(source.occupancy), source.occupancy.shape
    info.resolution, info.origin.position.x, info.origin.position.y = source.resolution, x, y
    info.origin.orientation.z, info.origin.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message
