"""What walls do to each pair of a rover and a POI: whether one sees the other, and the way there.

Both follow from the positions alone. They are kept in tables, and only the rows of rovers that have
moved are worked out again.
"""

import cmath
import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.safety.detour import dot
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.sim.maths import FAR
from rover_coordination.sim.observers import NOBODY, Scores, find_observers
from rover_coordination.sim.points import OpenFloor, Points
from rover_coordination.sim.roadmap import PASSABLE, ROOMY, Places, Roadmap, roadmap_of
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.sight import cell_of, is_clear, is_clear_again
from rover_coordination.simd import (
    Block,
    Floats,
    Ints,
    Lanes,
    blocks,
    entry,
    floats,
    ints,
    kernel,
    maximum,
    minimum,
    padded,
    sqrt,
    where,
)

HIDDEN, GIVEN_UP = 1, 2  # what a robot's lidar can add to the map, of a POI
RINGS, RAYS, POST_RANGE = 10, 24, 0.9  # a post is sought within this share of min_distance
TOLERANCE = ROOMY - PASSABLE  # of roominess, between a post and a place that will do as well
LAST_STRETCH = (
    0.3  # of min_distance: until a rover has arrived, a POI feels up to this much farther
)
NEXT_STEP = 0.4  # of min_distance
NO_WAY = 1e9  # the length of a way that does not exist


class Plan(NamedTuple):
    """A roadmap, laid over the world."""

    roadmap: Roadmap
    origin: complex  # the world's, in cells,
    unit: complex  # one world unit along x, in cells,
    cell: complex  # and one cell along a row, in world units

    @classmethod
    def create(cls, scenario: LiveSettings) -> Self:
        if not scenario.map:
            return cls(Roadmap.blank(), 1.5 + 1.5j, 1e-12 + 0j, 1e12 + 0j)
        grid = scenario.room.walls
        origin = grid.to_grid(complex(*scenario.to_metres(0, 0)))
        unit = scenario.metres_per_unit / grid.cell
        return cls(roadmap_of(scenario.room), origin, unit, 1 / unit)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """It is large, and never changes."""
        return self

    @kernel
    def to_cells(self, x: float, y: float) -> complex:
        return self.origin + self.unit * complex(float(x), float(y))

    @kernel
    def to_units(self, place: complex) -> complex:
        return (place - self.origin) * self.cell

    @kernel
    def roominess_at(self, place: complex) -> int:
        return int(self.roadmap.roominess[cell_of(self.roadmap.roominess, place)])


class Claims(NamedTuple):
    """Stands in for `Walls`: a rover is as far from a POI as it feels, if that pulls it or it is idle."""

    pulls: Any
    lengths_sq: Floats
    idle: Ints

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        counts = (self.pulls[rover][poi] + self.idle[rover]) > 0
        return where(counts, self.lengths_sq[rover][poi], NOBODY)


class Walls(NamedTuple):
    """It has the methods of `OpenFloor`. The ways of one group of rovers are kept for their sensors."""

    plan: Plan
    min_distance: float
    group: tuple[int, int]  # its first rover, and the one after its last
    rovers_at: Places  # in world units, as last surveyed
    pois_at: Places
    posts: Places  # per POI: where a rover sees it well, and is least in the way; NaN if nowhere
    beyond: Floats  # per POI: how far it is from there, in world units
    fields: Floats  # (hubs, POIs + 1): cells to each post, and last to a roomy place
    obstructed: Any  # (rovers, POIs): 0, HIDDEN or GIVEN_UP
    seen: Any  # likewise: 1 if there is a line of sight
    pulls: Any  # likewise: 1 if, besides, a step towards the POI would lose sight of no near one
    lengths_sq: Floats  # likewise, of the way as it is felt
    ways: Floats  # (2, POIs + 1, group): x and y, of that length and in the direction of its start
    idle: Ints  # per rover
    costs: Floats  # scratch, per POI: the shortest way by a hub,
    starts: Floats  # and (2, POIs + 1): the way to that hub, and then the way as it is felt
    blockers: Any  # per rover and POI, for `is_clear_again`
    field: Floats  # scratch, per hub

    @classmethod
    def create(cls, plan: Plan, min_distance: float, rovers: int, pois: int, group: range) -> Self:
        hubs, nowhere = len(plan.roadmap.hubs), complex(math.nan)
        fields = floats(hubs, pois + 1)
        obstructed, seen, pulls = np.zeros((3, rovers, padded(pois)), np.int32)
        fields[:, pois] = plan.roadmap.way_out
        places = (np.full(count, nowhere) for count in (rovers, pois, pois))
        rovers_at, pois_at, posts = places
        return cls(
            plan,
            float(min_distance),
            (group.start, group.stop),
            rovers_at,
            pois_at,
            posts,
            floats(pois + 1),
            fields,
            obstructed,
            seen,
            pulls,
            floats(rovers, pois),
            floats(2, pois + 1, len(group)),
            ints(rovers),
            floats(pois + 1),
            floats(2, pois + 1),
            np.zeros((rovers, pois), np.complex64),
            floats(hubs),
        )

    def obstruct(self, table: Any) -> None:
        """Take what the robots' lidars have found, as (rovers, POIs)."""
        kept = self.obstructed[:, : table.shape[1]]
        self.rovers_at[(kept != table).any(axis=1)] = math.nan
        kept[:] = table

    @kernel
    def has_walls(self) -> bool:
        return True

    @kernel
    def survey(self, rovers: Points, pois: Points) -> None:
        _survey(self, rovers.x, rovers.y, pois.x, pois.y, pois.value[: pois.size])

    @kernel
    def sees(self, rover: int, poi: int) -> bool:
        return bool(self.seen[rover, poi] > 0)

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        return where(self.seen[rover][poi] > 0, distance_sq, NOBODY)

    @kernel
    def way_to(self, dx: Lanes, dy: Lanes, poi: int, member: Block) -> tuple[Lanes, Lanes]:
        return self.ways[0][poi][member], self.ways[1][poi][member]

    @kernel
    def way_from_door(self, zero: Lanes, member: Block) -> tuple[Lanes, Lanes]:
        return self.ways[0][len(self.posts)][member], self.ways[1][len(self.posts)][member]

    @kernel
    def as_felt(self, pois: Points) -> Points:
        return pois.behind(Claims(self.pulls, self.lengths_sq, self.idle))

    @kernel
    def claim(
        self,
        scores: Scores,
        claims: Scores,
        least: float,
        rovers: Points,
        pois: Points,
        ranges: Ranges,
    ) -> Scores:
        """A POI out of sight goes to the nearest rover that adds less than `least` where it is."""
        for rover in blocks(rovers.size):
            self.idle[rover] = where(scores.difference[rover] < least, 1, 0)
        find_observers(claims, rovers, self.as_felt(pois), ranges)
        return claims

    @kernel
    def settle(self, pois: Points) -> None:
        for poi in range(pois.size):
            if pois.value[poi] and complex(pois.x[poi], pois.y[poi]) != self.pois_at[poi]:
                put_on_floor(self.plan, pois, poi)


def create_walls(scenario: LiveSettings, group: range) -> Walls | OpenFloor:
    """Real robots may find walls that no map shows."""
    if not (scenario.map or (scenario.physical and scenario.backend != "sim")):
        return OpenFloor()
    near = scenario.close_range
    return Walls.create(Plan.create(scenario), near, scenario.rovers, scenario.poi_slots, group)


def check_place(scenario: LiveSettings, x: float, y: float) -> None:
    """Refuse a POI, at so many metres, that no robot can observe."""
    if not scenario.map:
        return
    plan, name = Plan.create(scenario), f"the POI at ({x:.10g}, {y:.10g})"
    place = plan.origin + plan.unit * complex(*scenario.to_units(x, y))
    near = scenario.close_range
    if scenario.room.clearance(x, y) < 0:
        raise InputError(f"{name} is in a wall of the map, or in its unknown space")
    if cmath.isnan(_find_post(plan, place, near)):
        raise InputError(
            f"{name} cannot be reached: no robot can get within "
            f"{POST_RANGE * near * scenario.metres_per_unit:.2g} m of it, and see it"
        )


@kernel
def put_on_floor(plan: Plan, points: Points, point: int) -> None:
    """A point that is uniform in the arena becomes uniform on the floor."""
    x, y, spots = float(points.x[point]), float(points.y[point]), plan.roadmap.spots
    if not plan.roominess_at(plan.to_cells(x, y)):
        place = plan.to_units(spots[int((x + math.pi * y) * 1e3 % 1.0 * len(spots))])
        points.x[point], points.y[point] = place.real, place.imag


@entry
def _find_post(plan: Plan, poi: complex, min_distance: float) -> complex:
    """The nearest roomy place from which a POI is seen, or else the roomiest."""
    post, best, reach = complex(math.nan), 0, POST_RANGE * min_distance * abs(plan.unit)
    for ring in range(RINGS + 1):
        for ray in range(RAYS if ring else 1):
            place = poi + cmath.rect(reach * ring / RINGS, math.tau * ray / RAYS)
            if plan.roominess_at(place) > best and is_clear(plan.roadmap.sight, place, poi):
                post, best = place, plan.roominess_at(place)
        if best >= ROOMY or not reach:
            break
    return post


@kernel
def hubs_around(roadmap: Roadmap, place: complex) -> tuple[int, range]:
    """The hub of a place, and where its links are."""
    own = int(roadmap.hub_of[cell_of(roadmap.hub_of, place)])
    return own, range(roadmap.first_link[own], roadmap.first_link[own + 1])


@kernel
def survey_poi(walls: Walls, poi: int) -> None:
    plan, roadmap, field = walls.plan, walls.plan.roadmap, walls.field
    place = plan.origin + plan.unit * walls.pois_at[poi]
    exists = walls.pois_at[poi] != NO_WAY
    post = walls.posts[poi] = (
        _find_post(plan, place, walls.min_distance) if exists else complex(math.nan)
    )
    walls.beyond[poi] = 0.0 if cmath.isnan(post) else length_of((post - place) * plan.cell)
    for hub in range(len(field)):
        field[hub] = FAR
    if not cmath.isnan(post):
        own, links = hubs_around(roadmap, post)
        for link in links:
            near = roadmap.links[link]
            if near == own or is_clear(roadmap.passage, post, roadmap.hubs[near]):
                last_leg = np.float32(abs(roadmap.hubs[near] - post))
                for hub in range(len(roadmap.hubs)):
                    field[hub] = min(field[hub], roadmap.fields[near, hub] + last_leg)
    for hub in range(len(roadmap.hubs)):
        walls.fields[hub, poi] = field[hub]


@kernel
def length_of(way: complex) -> float:
    """`abs` takes far longer."""
    return math.sqrt(dot(way, way))


@kernel
def find_ways_by_hubs(walls: Walls, place: complex) -> None:
    """Fill `costs` and `starts`, in world units. Of two hubs in a line, the farther one wins."""
    plan, roadmap, count = walls.plan, walls.plan.roadmap, len(walls.posts) + 1
    (own, links), costs, east, north = (
        hubs_around(roadmap, place),
        walls.costs,
        walls.starts[0],
        walls.starts[1],
    )
    for poi in blocks(count):
        costs[poi], east[poi], north[poi] = FAR, 1.0, 0.0
    for link in links:
        hub = roadmap.links[link]
        if hub == own or is_clear(roadmap.passage, place, roadmap.hubs[hub]):
            first_leg = (roadmap.hubs[hub] - place) * plan.cell
            length = 0.999 * length_of(roadmap.hubs[hub] - place)
            for poi in blocks(count):
                cost = walls.fields[hub][poi] + length
                east[poi] = where(cost < costs[poi], first_leg.real, east[poi])
                north[poi] = where(cost < costs[poi], first_leg.imag, north[poi])
                costs[poi] = minimum(cost, costs[poi])
    for poi in blocks(count):
        costs[poi] = where(costs[poi] < FAR, costs[poi] * length_of(plan.cell), NO_WAY)


@kernel
def take_short_cut(walls: Walls, rover: int, poi: int, place: complex) -> None:
    """Go straight where that is possible. A cost of -1 says that the rover has arrived."""
    plan, post = walls.plan, walls.posts[poi]
    way, least = walls.pois_at[poi] - walls.rovers_at[rover], min(plan.roominess_at(post), ROOMY)
    placed = walls.seen[rover, poi] and plan.roominess_at(place) >= least - TOLERANCE
    proven = walls.seen[rover, poi] and plan.roadmap.pointlike and not walls.beyond[poi]
    if placed and length_of(way) <= walls.min_distance:
        walls.costs[poi] = -1.0
    elif proven or is_clear(plan.roadmap.passage, place, post):
        way = (post - place) * plan.cell if walls.beyond[poi] else way
        walls.costs[poi] = length_of(way)
    else:
        return
    walls.starts[0, poi], walls.starts[1, poi] = way.real, way.imag


@kernel
def feel_ways(walls: Walls, rover: int) -> None:
    """Give `starts` their lengths. A rover that is out of sight, or in a door, has not arrived."""
    near, east, north = walls.min_distance, walls.starts[0], walls.starts[1]
    for poi in blocks(len(walls.posts)):
        to_post, start = walls.costs[poi], sqrt(east[poi] * east[poi] + north[poi] * north[poi])
        length = maximum(to_post + walls.beyond[poi], near + minimum(to_post, LAST_STRETCH * near))
        length = where(walls.obstructed[rover][poi] == GIVEN_UP, NO_WAY, length)
        length = where(to_post < 0.0, start, length)
        scale = length / maximum(start, 1e-9)
        east[poi], north[poi] = east[poi] * scale, north[poi] * scale
        walls.lengths_sq[rover][poi], walls.pulls[rover][poi] = (
            length * length,
            walls.seen[rover][poi],
        )


@kernel
def keep_sight_of(walls: Walls, rover: int, held: int, place: complex) -> None:
    """Without this, a rover would go to and fro across the edge of a shadow."""
    plan, near = walls.plan, walls.min_distance
    there, least = plan.origin + plan.unit * walls.pois_at[held], plan.roominess_at(place)
    for poi in range(len(walls.posts)):
        if walls.pulls[rover, poi] and walls.costs[poi] >= 0:
            way = complex(walls.starts[0, poi], walls.starts[1, poi])
            ahead = place + plan.unit * way * (NEXT_STEP * near / max(length_of(way), 1e-9))
            roomy = plan.roominess_at(ahead) >= min(least, PASSABLE)
            walls.pulls[rover, poi] = roomy and is_clear(plan.roadmap.sight, ahead, there)


@kernel
def survey_rover(walls: Walls, rover: int) -> None:
    plan, count, member = walls.plan, len(walls.posts), rover - walls.group[0]
    place, sight = plan.origin + plan.unit * walls.rovers_at[rover], plan.roadmap.sight
    find_ways_by_hubs(walls, place)
    cramped = plan.roominess_at(place) < PASSABLE and walls.costs[count] < NO_WAY
    way_out = complex(walls.starts[0, count], walls.starts[1, count]) * cramped
    last_leg = plan.roadmap.longest_link * length_of(plan.cell)
    for poi in range(count):
        reachable, there = walls.costs[poi] < NO_WAY, plan.origin + plan.unit * walls.pois_at[poi]
        in_view = walls.pois_at[poi] != NO_WAY and not walls.obstructed[rover, poi]
        walls.seen[rover, poi] = in_view and is_clear_again(
            sight, there, place, walls.blockers[rover], poi
        )
        if reachable and (walls.seen[rover, poi] or walls.costs[poi] <= last_leg):
            take_short_cut(walls, rover, poi, place)
    feel_ways(walls, rover)
    for poi in range(count):
        if walls.costs[poi] < 0:
            keep_sight_of(walls, rover, poi, place)
    if walls.group[0] <= rover < walls.group[1]:
        walls.starts[0, count], walls.starts[1, count] = way_out.real, way_out.imag
        for axis in range(2):
            for poi in range(count + 1):
                walls.ways[axis, poi, member] = walls.starts[axis, poi]


@entry
def _survey(
    walls: Walls, rover_x: Floats, rover_y: Floats, poi_x: Floats, poi_y: Floats, values: Floats
) -> None:
    changed = False
    for poi in range(len(walls.pois_at)):
        exists = poi < len(values) and values[poi] != 0
        place = complex(float(poi_x[poi]), float(poi_y[poi])) if exists else complex(NO_WAY)
        if place != walls.pois_at[poi]:
            walls.pois_at[poi], changed = place, True
            survey_poi(walls, poi)
    for rover in range(len(walls.rovers_at)):
        place = complex(float(rover_x[rover]), float(rover_y[rover]))
        if changed or place != walls.rovers_at[rover]:
            walls.rovers_at[rover] = place
            survey_rover(walls, rover)
