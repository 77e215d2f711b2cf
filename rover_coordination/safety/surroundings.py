"""Steers a real robot clear of the fence, the other robots, the map's walls and its laser's returns."""

import numpy as np

from rover_coordination.safety import limits
from rover_coordination.safety.detour import create_detours, navigate, rest
from rover_coordination.safety.limits import WALLS, Body, stopping_distance
from rover_coordination.safety.map_walls import PROBES, MapWalls, note_map
from rover_coordination.safety.messages import Traffic
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.steering import lookahead
from rover_coordination.safety.timing import PERIOD, ROUND_TRIP
from rover_coordination.settings.groups import RobotSettings

type Circle = tuple[complex, float]


def other_robots(bodies: list[Body], me: int, traffic: Traffic, delay: float) -> list[Circle]:
    """A silent robot stays an obstacle, as large as all the places where it can have stopped."""
    circles = []
    for number, other in enumerate(bodies):
        if number != me:
            speed = other.max_speed
            farthest = speed * ROUND_TRIP + stopping_distance(other, speed)
            unseen = min(speed * (traffic.age[number] + delay), farthest)
            unseen += traffic.uncertainty[number]
            circles.append((complex(traffic.x[number], traffic.y[number]), other.radius + unseen))
    return circles


class Navigator:
    def __init__(self, scenario: RobotSettings) -> None:
        self._floor, self._walls = scenario.floor, scenario.map and MapWalls.create(scenario)
        self.detour = create_detours(1)[0]

    def steer(
        self, body: Body, pose: Pose, way: complex, robots: list[Circle], returns: list[complex]
    ) -> tuple[float, float, float]:
        """Call this once a period. `way` leads to the goal."""
        floor, reach = self._floor, body.radius + lookahead(body)
        place, circles = (
            pose.place - complex(floor.left, floor.bottom),
            robots + [(at, 0.0) for at in returns],
        )
        near = [
            (at - pose.place, radius)
            for at, radius in circles
            if abs(at - pose.place) - radius < reach
        ]
        things, rows = np.zeros((WALLS + len(near) + PROBES, 4)), WALLS + len(near)
        limits.note_walls(things, body, place.real, place.imag, *floor.size)
        for row, (offset, radius) in enumerate(near, WALLS):
            limits.note_obstacle(things, row, body, offset.real, offset.imag, radius)
        if self._walls:
            rows = note_map(things, rows, body, self._walls, place)
        movable = WALLS + sum(radius > 0 for _, radius in near)
        return navigate(self.detour, body, things[:rows], movable, place, pose.heading, way, PERIOD)

    def rest(self) -> None:
        """In a period without a goal."""
        rest(self.detour, PERIOD)
