"""What a real robot must keep away from: the fence, its laser's returns, and the other robots."""

import numpy as np

from rover_coordination.safety import limits
from rover_coordination.safety.limits import WALLS, Body, stopping_distance
from rover_coordination.safety.messages import Traffic
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.steering import lookahead
from rover_coordination.safety.timing import ROUND_TRIP
from rover_coordination.settings.places import Arena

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


def surroundings(body: Body, pose: Pose, floor: Arena, obstacles: list[Circle]) -> np.ndarray:
    """The table that steering and safety read."""
    here, reach = pose.place, body.radius + lookahead(body)
    near = [(at - here, radius) for at, radius in obstacles if abs(at - here) - radius < reach]
    things = np.zeros((WALLS + len(near), 4))
    limits.note_walls(things, body, pose.x - floor.left, pose.y - floor.bottom, *floor.size)
    for row, (offset, radius) in enumerate(near, WALLS):
        limits.note_obstacle(things, row, body, offset.real, offset.imag, radius)
    return things
