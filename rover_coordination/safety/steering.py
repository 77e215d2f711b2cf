"""Turns the way to a step's goal into a command that a base can follow, around what is in the way."""

import math

from rover_coordination.safety import limits
from rover_coordination.safety.limits import GAP, TOWARDS_X, TOWARDS_Y, WALLS, Body
from rover_coordination.simd import Doubles, any_lane, kernel, where

ARRIVED = 0.01  # metres
PUSH_AWAY = 1.3  # over 1, so that at the margin a rover leans away from a thing
KEEP_RIGHT = 0.3  # the sine of how far to the left a rover must already aim to pass on the left


@kernel
def lookahead(body: Body) -> float:
    """Beyond this gap, a thing affects neither steering nor safety."""
    return body.margin + max(2 * limits.stopping_distance(body, body.max_speed), body.radius)


@kernel
def swerve(body: Body, things: Doubles, x: float, y: float) -> tuple[float, float]:
    """Bend a direction along walls and around obstacles. Two that meet head-on both keep right."""
    for row in range(things.shape[0]):
        towards_x, towards_y = things[row, TOWARDS_X], things[row, TOWARDS_Y]
        urgency = 1.3 * (lookahead(body) - things[row, GAP]) / (lookahead(body) - body.margin)
        if any_lane(urgency > 0):
            closing = max(x * towards_x + y * towards_y, 0.0) * min(max(urgency, 0.0), 1.0)
            leftwards = y * towards_x - x * towards_y
            side = 0.0 if row < WALLS else where(leftwards > KEEP_RIGHT, 1.0, -1.0)
            x -= closing * (PUSH_AWAY * towards_x + side * towards_y)
            y -= closing * (PUSH_AWAY * towards_y - side * towards_x)
    return x, y


@kernel
def steer(
    body: Body, things: Doubles, heading: float, dx: float, dy: float
) -> tuple[float, float, float]:
    """Speed ahead, speed to the left and turn rate, for a goal at (dx, dy) in the map's axes."""
    distance = math.sqrt(dx * dx + dy * dy)
    going = distance > ARRIVED
    if not any_lane(going):
        return 0.0, 0.0, 0.0
    x, y = swerve(body, things, dx / distance, dy / distance)
    ahead, left, turn = head_along(body, things, heading, x, y, distance)
    return where(going, ahead, 0.0), where(going, left, 0.0), where(going, turn, 0.0)


@kernel
def head_along(
    body: Body, things: Doubles, heading: float, x: float, y: float, distance: float
) -> tuple[float, float, float]:
    """The command for a direction, which is slower if that is shorter than 1 or the goal is near."""
    length = max(math.sqrt(x * x + y * y), 1e-9)
    speed = (
        min(length, 1.0)
        * distance
        / limits.stopping_distance(body, body.max_speed)
        * body.max_speed
    )
    cos, sin = math.cos(heading), math.sin(heading)
    ahead, left = (x * cos + y * sin) / length, (y * cos - x * sin) / length
    # A holonomic base turns too: its sensors are blind along the diagonals of a fixed heading.
    sign = where((ahead < 0) & body.reverse, -1.0, 1.0)
    error = math.atan2(sign * left, sign * ahead)
    turn = min(abs(error) / (body.latency + 0.1), math.sqrt(body.turn_acceleration * abs(error)))
    turn, free = min(turn, body.max_turn_rate) * where(error < 0, -1.0, 1.0), body.holonomic
    speed = where(free, speed, min(speed, body.max_speed) * max(sign * ahead, 0.0))
    x, y = where(free, x, sign * cos), where(free, y, sign * sin)
    speed = min(speed, limits.safe_speed(body, things, x, y))
    return (
        speed * where(free, ahead, sign),
        where(free, speed * left, 0.0),
        turn * where(free, 0.3, 1.0),
    )
