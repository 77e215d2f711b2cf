"""The last filter on a command: never go faster than leaves room to stop.

Two robots each keep their stopping distance under half of the gap between them. They then cannot
touch, whichever way either turns. Towards a thing, a margin is kept as well.

These kernels and those of `steering` take plain numbers, or lanes of simulated robots.
"""

import math
from typing import NamedTuple, Self

from rover_coordination.settings.groups import RobotSettings
from rover_coordination.simd import Doubles, kernel, where

ESCAPE_SPEED = 0.03  # always allowed away from everything close, so that a robot can free itself
# Columns of a table of surroundings: the direction to a thing, the gap, and our share of the gap.
TOWARDS_X, TOWARDS_Y, GAP, SHARE = range(4)
WALLS, OWN_GAP, HALF_GAP = 4, 0.8, 0.5


class Body(NamedTuple):
    holonomic: bool
    reverse: bool
    radius: float
    max_speed: float
    max_turn_rate: float
    acceleration: float
    turn_acceleration: float
    noise: float
    latency: float
    margin: float

    @classmethod
    def create(cls, scenario: RobotSettings, number: int) -> Self:
        profile = scenario.profile(number)
        longest_move = 2**0.5 * scenario.max_move * scenario.metres_per_unit
        speed = min(profile.max_speed, longest_move / scenario.seconds_per_step)
        limits = speed, profile.max_turn_rate, profile.acceleration, profile.turn_acceleration
        safety = profile.noise, scenario.latency, scenario.safety_margin
        return cls(profile.drive == "holonomic", profile.reverse, profile.radius, *limits, *safety)


@kernel
def note_walls(
    things: Doubles, body: Body, x: float, y: float, width: float, height: float
) -> None:
    """Fill the first rows. Positions count from the arena's lower left corner."""
    for row, distance in enumerate((width - x, height - y, x, y)):
        things[row, TOWARDS_X] = (1.0, 0.0, -1.0, 0.0)[row]
        things[row, TOWARDS_Y] = (0.0, 1.0, 0.0, -1.0)[row]
        things[row, GAP], things[row, SHARE] = distance - body.radius, OWN_GAP


@kernel
def note_obstacle(
    things: Doubles, row: int, body: Body, dx: float, dy: float, radius: float
) -> None:
    distance = max(math.sqrt(dx * dx + dy * dy), 1e-9)
    things[row, TOWARDS_X], things[row, TOWARDS_Y] = dx / distance, dy / distance
    things[row, GAP], things[row, SHARE] = distance - body.radius - radius, HALF_GAP


@kernel
def stopping_distance(body: Body, speed: float) -> float:
    return speed * body.latency + speed * speed / (2 * body.acceleration)


@kernel
def speed_to_stop_within(body: Body, distance: float) -> float:
    lag = body.acceleration * body.latency
    return math.sqrt(lag * lag + 2 * body.acceleration * max(distance, 0.0)) - lag


@kernel
def safe_speed(body: Body, things: Doubles, x: float, y: float) -> float:
    """The greatest speed in the direction (x, y)."""
    speed = body.max_speed
    for row in range(things.shape[0]):
        closing = x * things[row, TOWARDS_X] + y * things[row, TOWARDS_Y] > 0
        room = things[row, SHARE] * (things[row, GAP] - where(closing, body.margin, 0.0))
        allowed = speed_to_stop_within(body, room)
        speed = min(speed, where(closing, allowed, max(allowed, ESCAPE_SPEED)))
    return speed
