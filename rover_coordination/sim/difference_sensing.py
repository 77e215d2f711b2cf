"""The difference sensors: per quadrant, what a rover could add to the team's score.

- `need`, the first four, pulls a rover towards the POIs that it is the closest to, and ends once it
  is within `min_distance` of them. It is a step up the slope of D, as a share of `max_move`.
- `unmet`, the other four, tells of the best POI that nobody fully observes, if that is worth more
  than what the rover would give up by leaving. It is in average POIs.

A rover that can do no better than where it stands reads nothing. One that adds nothing, and cannot
see the whole arena, feels a need for a random place out of its sight. As a call that would not be
learnt, since searching seldom pays within a step.

On a map, a POI that is out of sight is the need of the nearest idle rover. An idle rover that reads
nothing else feels a need to get out of a door.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rover_coordination.faults import COMMUNICATION
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.health import Health
from rover_coordination.sim.impairment import impair_readings
from rover_coordination.sim.maths import FAR, TINY, cos_sin, rotate
from rover_coordination.sim.observers import Scores, find_observers, observe_among
from rover_coordination.sim.points import Points, inside, known_to, near
from rover_coordination.sim.sensing import Four, Ranges
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.simd import (
    Block,
    Floats,
    Indices,
    Ints,
    Lanes,
    any_lane,
    blocks,
    floats,
    kernel,
    listed_blocks,
    maximum,
    minimum,
    sqrt,
    where,
)

DEPTH = 0.09  # a rover aims this share of min_distance inside it
URGENCY = 0.05  # per step: how fast the call of an unmet POI grows to its full strength
LOYALTY = 1.8  # a far POI must be worth this many times the rover's D,
HALF_LOYALTY_AT = 5.0  # and one at this many times min_distance half as much
HALF_CALL_AT = 0.6  # a call is half as strong at this many times the spacing of POIs
IDLE = 0.3  # a rover is idle if its D is less than this many average POIs,
FAINT_NEED = 0.02  # and has nothing to do if no reading is more than this
SEARCH_NEED, FAINT_CALL = 1.2, 0.1  # a stronger call ends a search


class DifferenceSensors(NamedTuple):
    ranges: Ranges
    max_move: float
    unit: float  # the worth of an average POI seen from close by
    call_range: float
    communication_range: float
    arena: tuple[float, float]
    search_steps: int  # for which a searching rover keeps to one place
    scores: Scores  # of the team as it stands,
    claims: Scores  # and on a map as the rovers feel it
    calls: Floats  # per POI: the worth that nobody has been getting
    difference: Floats  # per rover of the group: its D
    known: Indices  # scratch: the rovers that one cut-off rover knows of,
    local: Scores  # and the scores as they seem to it

    @classmethod
    def create(cls, scenario: Scenario, group_size: int) -> Self:
        ranges, calls = close_ranges(scenario), floats(scenario.poi_slots)
        calls[: scenario.pois] = FAR
        return cls(
            ranges,
            scenario.max_move,
            scenario.mean_poi_value / ranges.near,
            HALF_CALL_AT * math.sqrt(scenario.area / scenario.pois),
            scenario.communication_range,
            (float(scenario.size[0]), float(scenario.size[1])),
            math.ceil(max(scenario.size) / scenario.max_move / 2),
            Scores.create(scenario.rovers, scenario.poi_slots),
            Scores.create(scenario.rovers, scenario.poi_slots),
            calls,
            floats(group_size),
            np.zeros(scenario.rovers + 1, np.uint32),
            Scores.create(scenario.rovers, scenario.poi_slots),
        )

    @kernel
    def read(
        self,
        sensors: Floats,
        poses: Points,
        health: Health,
        rovers: Points,
        flags: Ints,
        pois: Points,
        step: int,
    ) -> None:
        """A cut-off rover counts only the rovers near it, as its D does, and hears no call."""
        find_observers(self.scores, rovers, pois, self.ranges)
        update_calls(self, pois)
        claims = pois.walls.claim(
            self.scores, self.claims, IDLE * self.unit, rovers, pois, self.ranges
        )
        for rover in range(poses.size):
            self.difference[rover] = self.scores.difference[health.numbers[rover]]
        cells = poses.grid.cells()
        for cell in range(cells):
            members, listed = inside(poses, cell), near(pois, cell)
            for block in listed_blocks(members, cells == 1):
                read_need(self, sensors, claims, poses, block, health.numbers, pois, listed)
                read_unmet(self, sensors[4:], poses, block, pois, listed)
                add_search(self, sensors, poses, block, health, step)
                if pois.walls.has_walls():
                    idle = self.difference[block] < IDLE * self.unit
                    add_way_out(sensors, poses, block, pois, idle, self.max_move)
            for place, member in enumerate(members):
                if health.flags[member] & COMMUNICATION:
                    number, local = health.numbers[member], self.local
                    count = known_to(self.known, rovers, cell, number, self.communication_range)
                    observe_among(
                        local,
                        pois.walls.as_felt(pois),
                        cell,
                        rovers,
                        self.known[:count],
                        self.ranges,
                    )
                    for alone in listed_blocks(members[place : place + 1], False):
                        read_need(self, sensors, local, poses, alone, health.numbers, pois, listed)
                    for quadrant in range(4):
                        sensors[4 + quadrant, member] = 0.0
        impair_readings(sensors, health, step)


def close_ranges(scenario: Scenario) -> Ranges:
    """Its `near` is how close a rover has to come to get all that a POI is worth."""
    return Ranges.create(scenario.close_range, scenario.sensor_range)


@kernel
def update_calls(senses: DifferenceSensors, pois: Points) -> None:
    """A call grows slowly and ends at once.

    The rover with least to lose therefore answers first, and no rover turns back for the POI that it
    has just left, or goes to one that a moving rover covers every so often.
    """
    for poi in blocks(pois.size):
        unmet = pois.value[poi] / senses.ranges.near - senses.scores.observed[poi]
        call = senses.calls[poi]
        senses.calls[poi] = minimum(unmet, call + URGENCY * (unmet - call))


@kernel
def spring(
    scores: Scores, pois: Points, poi: int, number: Lanes, distance: Lanes, ranges: Ranges
) -> tuple[Lanes, Lanes]:
    """The pull of a POI on its closest rover, and the stiffness of that pull.

    The sum of the pulls over the sum of the stiffnesses is a step of Weiszfeld's method. It goes all
    the way to a lone POI, and between several it comes to rest without overshooting.
    """
    radius, value = math.sqrt(ranges.near), pois.value[poi]
    at_stake = value / ranges.near - scores.observed[poi] + scores.margin[poi]
    nearness = radius / maximum(distance, radius)
    slope = at_stake * nearness * nearness * nearness
    gap = distance - (1.0 - DEPTH) * radius
    # A POI that is well inside still stiffens, or the others would drag the rover out again.
    stiffness = slope / maximum(maximum(gap, -2.0 * gap), DEPTH * radius)
    claimed = scores.observed[poi] > 0 or not pois.walls.has_walls()
    mine = (number == scores.observer[poi]) & (distance * distance <= ranges.far) & claimed
    stiffness = where(mine, stiffness, 0.0)
    return stiffness * maximum(gap, 0.0), stiffness


@kernel
def bearing(dx: Lanes, dy: Lanes, cos: Lanes, sin: Lanes) -> tuple[Lanes, Four]:
    """A thing's distance, and its cosine to the front, left, back and right, where that is positive."""
    distance = sqrt(dx * dx + dy * dy)
    scale = 1.0 / (distance + TINY)
    ahead, left = rotate(dx * scale, dy * scale, cos, -sin)
    return distance, by_quadrant(ahead, left)


@kernel
def by_quadrant(ahead: Lanes, left: Lanes) -> Four:
    return maximum(ahead, 0.0), maximum(left, 0.0), maximum(-ahead, 0.0), maximum(-left, 0.0)


@kernel
def read_need(
    senses: DifferenceSensors,
    need: Floats,
    scores: Scores,
    poses: Points,
    rover: Block,
    numbers: Ints,
    pois: Points,
    listed: Indices,
) -> None:
    x, y, number = poses.x[rover], poses.y[rover], numbers[rover]
    cos, sin = cos_sin(poses.heading[rover])
    front = left = back = right = total = x - x
    for poi in listed:
        if not any_lane(number == scores.observer[poi]):
            continue
        dx, dy = pois.walls.way_to(pois.x[poi] - x, pois.y[poi] - y, poi, rover)
        distance, shares = bearing(dx, dy, cos, sin)
        pull, stiffness = spring(scores, pois, poi, number, distance, senses.ranges)
        front, left = front + pull * shares[0], left + pull * shares[1]
        back, right = back + pull * shares[2], right + pull * shares[3]
        total += stiffness
    scale = 1.0 / (total * senses.max_move + TINY)
    for quadrant, pulls in enumerate((front, left, back, right)):
        need[quadrant][rover] = pulls * scale


@kernel
def add_search(
    senses: DifferenceSensors,
    sensors: Floats,
    poses: Points,
    rover: Block,
    health: Health,
    step: int,
) -> None:
    source = stream(health.key, Purpose.SEARCH, health.numbers[rover], step // senses.search_steps)
    dx = senses.arena[0] * uniform(source, 0) - poses.x[rover]
    dy = senses.arena[1] * uniform(source, 1) - poses.y[rover]
    cos, sin = cos_sin(poses.heading[rover])
    distance, shares = bearing(dx, dy, cos, sin)
    searching = (distance * distance > senses.ranges.far) & (senses.difference[rover] == 0.0)
    for quadrant in range(4):
        searching &= sensors[4 + quadrant][rover] < FAINT_CALL
    for quadrant, share in enumerate(shares):
        sensors[quadrant][rover] += where(searching, SEARCH_NEED * share, 0.0)


@kernel
def add_way_out(
    sensors: Floats, poses: Points, rover: Block, pois: Points, idle: Lanes, max_move: float
) -> None:
    cos, sin = cos_sin(poses.heading[rover])
    dx, dy = pois.walls.way_from_door(cos - cos, rover)
    distance, shares = bearing(dx, dy, cos, sin)
    for sensor in range(len(sensors)):
        idle &= sensors[sensor][rover] < FAINT_NEED
    for quadrant, share in enumerate(shares):
        sensors[quadrant][rover] += where(idle, minimum(distance / max_move, 1.0) * share, 0.0)


@kernel
def read_unmet(
    senses: DifferenceSensors,
    unmet: Floats,
    poses: Points,
    rover: Block,
    pois: Points,
    listed: Indices,
) -> None:
    """Of two opposite quadrants only the stronger reports, so that two calls never cancel."""
    x, y, held = poses.x[rover], poses.y[rover], LOYALTY * senses.difference[rover]
    cos, sin = cos_sin(poses.heading[rover])
    half_loyalty, range_sq = HALF_LOYALTY_AT * math.sqrt(senses.ranges.near), senses.call_range**2
    front = left = back = right = x - x
    for poi in listed:
        if senses.calls[poi] <= 0.0:
            continue
        dx, dy = pois.walls.way_to(pois.x[poi] - x, pois.y[poi] - y, poi, rover)
        distance, shares = bearing(dx, dy, cos, sin)
        gain = senses.calls[poi] - held * distance / (distance + half_loyalty)
        heard = gain * (range_sq / senses.unit) / (range_sq + distance * distance)
        heard = where(distance * distance <= senses.ranges.far, maximum(heard, 0.0), 0.0)
        front, left = maximum(front, heard * shares[0]), maximum(left, heard * shares[1])
        back, right = maximum(back, heard * shares[2]), maximum(right, heard * shares[3])
    for axis, (one, other) in enumerate(((front, back), (left, right))):
        unmet[axis][rover] = where(one > other, one, 0.0)
        unmet[axis + 2][rover] = where(one > other, 0.0, other)
