"""Steering among walls: through gaps, and round whatever blocks the way.

A robot takes the free direction that is nearest to its wish. If that gets it nowhere, it follows the
obstacle's edge, as in the Bug algorithms (Lumelsky & Stepanov 1987), until the way is open or its time
is up. Each new try goes the other way, for twice as long. Of two robots that meet in a door, the same
rule makes one back out, since opposite directions of travel are given different patience.
"""

import cmath
import math
from typing import Any

import numpy as np

from rover_coordination.safety.limits import GAP, TOWARDS_X, TOWARDS_Y, WALLS, Body
from rover_coordination.safety.steering import ARRIVED, head_along, lookahead, swerve
from rover_coordination.simd import Doubles, kernel

TIGHT, WIDE = 0.012, 0.07  # metres kept beyond the margin: at the least, and where there is room
GAP_ANGLE = math.pi / 3  # a tight course that turns so much less than a wide one leads into a gap
PATIENCE, MORE_PATIENCE = 2.0, 5.0  # seconds, besides the time for two radii
RIGHT_OF_WAY = cmath.rect(1, 0.4)  # robots that travel against this give way to others
FIRST_LEG = 16.0  # radii, at full speed
TRIES = 4  # after which the robot is thwarted, and begins again
MEMORY = 4.0  # seconds, of the trend
CALM = 10.0  # seconds without a try, besides the last one's, after which tries are forgotten

DETOUR = np.dtype(
    [
        ("place", complex),  # at the last call
        ("trend", complex),  # the mean of its recent wishes, which may zigzag
        ("mark", complex),  # where it last made headway,
        ("stalled", float),  # and its seconds of being hindered since then
        ("remaining", float),  # seconds of following an edge
        ("side", float),  # 1 if it has turned left to follow it, and -1 if right
        ("hit", complex),  # where it began to,
        ("edge", complex),  # and the point that it follows
        ("tries", int),
        ("calm", float),  # seconds until those are forgotten
        ("thwarted", int),  # how often all of them have failed
    ],
    align=True,
)


def create_detours(count: int) -> Any:
    return np.zeros(count, DETOUR).view(np.recarray)


@kernel
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@kernel
def towards(things: Doubles, row: int) -> complex:
    return complex(things[row, TOWARDS_X], things[row, TOWARDS_Y])


@kernel
def blocking(distance: float, berth: float, probe: float) -> float:
    """The cosine of the angle, to a point, within which a move of `probe` comes too near it."""
    if distance <= berth:
        return -min(3 * (berth - distance) / berth, 0.5)
    tangent_sq = distance * distance - berth * berth
    if tangent_sq <= probe * probe:
        return math.sqrt(tangent_sq) / distance
    return (tangent_sq + probe * probe) / (2 * distance * probe)


@kernel
def turn_clear(
    body: Body, things: Doubles, direction: complex, side: float, probe: float, spare: float
) -> tuple[complex, float, int]:
    """Turn to one side until nothing blocks. Gives the direction, the angle, and the last blocker."""
    turned, last, berth = 0.0, -1, body.radius + body.margin + spare
    while turned < math.tau:
        before = turned
        for row in range(len(things)):
            cos = blocking(max(things[row, GAP] + body.radius, 1e-9), berth, probe)
            if dot(direction, towards(things, row)) > cos + 1e-9:
                edge = towards(things, row) * complex(cos, side * math.sqrt(1 - cos * cos))
                turned += side * cmath.phase(edge * direction.conjugate()) % math.tau
                direction, last = edge, row
        if turned == before:
            return direction, turned, last
    return direction, math.inf, last


@kernel
def nearest_free(
    body: Body, things: Doubles, wish: complex, probe: float, spare: float
) -> tuple[complex, float, int]:
    """Like `turn_clear`, to whichever side is nearer. The angle is negative to the right."""
    right, by_right, blocker = turn_clear(body, things, wish, -1.0, probe, spare)
    if by_right:
        left, by_left, other = turn_clear(body, things, wish, 1.0, probe, spare)
        if by_left < by_right:
            return left, by_left, other
    return right, -by_right, blocker


@kernel
def point_of(body: Body, things: Doubles, row: int, place: complex) -> complex:
    return place + towards(things, row) * (things[row, GAP] + body.radius)


@kernel
def follow_edge(detour: Any, body: Body, things: Doubles, probe: float) -> complex:
    """The direction along the edge, or 0 if it is hemmed in or the edge has gone."""
    followed, least = -1, math.inf
    for row in range(len(things)):
        off = abs(point_of(body, things, row, detour.place) - detour.edge)
        if off < least and things[row, GAP] < lookahead(body):
            followed, least = row, off
    if followed < 0:
        detour.remaining = 0.0
        return 0j
    start = towards(things, followed)
    direction, turned, last = turn_clear(body, things, start, detour.side, probe, WIDE)
    closely = turn_clear(body, things, start, detour.side, probe, TIGHT)
    if closely[1] < turned - GAP_ANGLE:
        direction, turned, last = closely
    if turned == math.inf:
        return 0j
    detour.edge = point_of(body, things, followed if last < 0 else last, detour.place)
    return direction


@kernel
def is_past_a_robot(body: Body, robots: Doubles, trend: complex) -> bool:
    """Whether some are near, and all of those are behind."""
    near = behind = 0
    for row in range(len(robots)):
        if robots[row, GAP] < lookahead(body):
            near, behind = near + 1, behind + (dot(trend, towards(robots, row)) < -0.5)
    return 0 < near == behind


@kernel
def rest(detour: Any, seconds: float) -> None:
    detour.remaining = detour.stalled = 0.0
    detour.calm -= seconds


@kernel
def begin_try(detour: Any, body: Body, edge: complex, turned: float) -> None:
    detour.tries *= detour.calm > 0
    detour.side = -detour.side if detour.tries else math.copysign(1.0, turned)
    if detour.tries == TRIES:
        detour.tries, detour.thwarted = 0, detour.thwarted + 1
    detour.remaining = FIRST_LEG * body.radius / body.max_speed * 2.0**detour.tries
    detour.calm = CALM + 2 * detour.remaining
    detour.hit, detour.edge, detour.tries = detour.place, edge, detour.tries + 1
    detour.stalled = 0.0


@kernel
def navigate(
    detour: Any,
    body: Body,
    things: Doubles,
    movable: int,
    place: complex,
    heading: float,
    way: complex,
    seconds: float,
) -> tuple[float, float, float]:
    """Like `steer`. The first `movable` rows are the fence and robots, and the rest are fixed points."""
    distance, detour.place = math.sqrt(dot(way, way)), place
    if not ARRIVED < distance < math.inf:
        rest(detour, seconds)
        return 0.0, 0.0, 0.0
    detour.calm -= seconds
    wish, reach = way / distance, lookahead(body) - body.margin
    hindered = detour.stalled > 0 or detour.remaining > 0
    detour.trend += (wish - detour.trend) * (seconds / MEMORY if hindered else 1.0)
    probe, trend = min(reach, distance), detour.trend / max(abs(detour.trend), 1e-9)
    if detour.remaining > 0:
        detour.remaining -= seconds
        past = dot(trend, place - detour.hit) > body.radius
        past = past or is_past_a_robot(body, things[WALLS:movable], trend)
        if past and not turn_clear(body, things, wish, 1.0, probe, TIGHT)[1]:
            detour.remaining = 0.0
        else:
            direction = follow_edge(detour, body, things, reach)
            if not direction:
                return 0.0, 0.0, 0.0
            return head_along(body, things, heading, direction.real, direction.imag, reach)
    bent = complex(*swerve(body, things[:movable], wish.real, wish.imag))
    aim = bent / max(abs(bent), 1e-9)
    direction, turned, blocker = nearest_free(body, things, aim, probe, WIDE)
    if abs(turned) > math.pi / 4 or detour.stalled > PATIENCE / 2:
        direction, turned, blocker = nearest_free(body, things, aim, probe, TIGHT)
    if not detour.stalled:
        detour.mark = place
    if dot(place - detour.mark, trend) > body.radius or distance < body.radius / 2:
        detour.stalled = 0.0
    elif turned or bent != wish:
        detour.stalled += seconds
    gives_way = bent != wish and dot(trend, RIGHT_OF_WAY) <= 0
    patience = PATIENCE if gives_way else MORE_PATIENCE
    if detour.stalled > patience + 2 * body.radius / body.max_speed:
        edge = place + wish * body.radius if blocker < 0 else point_of(body, things, blocker, place)
        begin_try(detour, body, edge, turned)
    if abs(turned) > math.pi / 2:
        return 0.0, 0.0, 0.0
    direction *= abs(bent)
    return head_along(body, things, heading, direction.real, direction.imag, distance)
