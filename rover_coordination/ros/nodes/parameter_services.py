"""In a large team, a rover node starts its parameter services once a client looks for them.

They are twelve DDS endpoints. Fast DDS compares every two endpoints in discovery, and goes through
all of a process's for many a message. With 300 rovers they would quadruple the time to start.
"""

from rclpy.parameter_service import ParameterService

from rover_coordination.ros.nodes.node import SwarmNode

LARGE_TEAM = 20
INTERVAL_PER_ROVER = (
    0.005  # seconds; a look costs more in a larger team, and `ros2 param` waits 5 s
)


def start_when_asked(nodes: list[SwarmNode]) -> None:
    """For those of a process's nodes that have no parameter services yet."""
    waiting = {n.get_fully_qualified_name(): n for n in nodes if not n.serves_parameters}

    def look() -> None:
        for name, _ in nodes[0].get_service_names_and_types():  # which lists clients too
            owner, _, service = name.rpartition("/")
            if "parameter" in service and owner in waiting:
                ParameterService(waiting.pop(owner))

    if waiting:
        nodes[0].every(INTERVAL_PER_ROVER * nodes[0].scenario.rovers, look, wall=True)
