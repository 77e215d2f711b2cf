"""What walls do to each pair of a rover and a POI: whether one sees the other, and the way there.

Both follow from the positions alone. They are kept in tables, and only the rows of rovers that have
moved are worked out again.
"""

import cmath
import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.sim.maths import FAR
from rover_coordination.sim.observers import NOBODY, Scores, find_observers
from rover_coordination.sim.points import OpenFloor, Points
from rover_coordination.sim.roadmap import ROOMY, Places, Roadmap, roadmap_of
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.sight import cell_of, is_clear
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
    minimum,
    padded,
    where,
)

HIDDEN, GIVEN_UP = 1, 2  # what a robot's lidar can add to the map, of a POI
RINGS, RAYS, POST_RANGE = 10, 24, 0.9  # a post is sought within this share of min_distance
TOLERANCE = 2  # of roominess, between a post and a place that will do as well
LAST_STRETCH = (
    0.3  # of min_distance: until a rover has arrived, a POI feels up to this much farther
)
NO_WAY = 1e9  # the length of a way that does not exist


class Plan(NamedTuple):
    """A roadmap, laid over the world."""

    roadmap: Roadmap
    origin: complex  # the world's, in cells,
    unit: complex  # and one world unit along x

    @classmethod
    def create(cls, scenario: LiveSettings) -> Self:
        if not scenario.map:
            return cls(Roadmap.blank(), 1.5 + 1.5j, 1e-12 + 0j)
        grid = scenario.room.walls
        origin = grid.to_grid(complex(*scenario.to_metres(0, 0)))
        return cls(roadmap_of(scenario.room), origin, scenario.metres_per_unit / grid.cell)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """It is large, and never changes."""
        return self

    @kernel
    def to_cells(self, x: float, y: float) -> complex:
        return self.origin + self.unit * complex(float(x), float(y))

    @kernel
    def to_units(self, place: complex) -> complex:
        return (place - self.origin) / self.unit

    @kernel
    def roominess_at(self, place: complex) -> int:
        return int(self.roadmap.roominess[cell_of(self.roadmap.roominess, place)])


class Claims(NamedTuple):
    """Stands in for `Walls`: a rover is as far from a POI as it feels, if it sees it or is idle."""

    seen: Any
    lengths_sq: Floats
    idle: Ints

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        counts = (self.seen[rover][poi] + self.idle[rover]) > 0
        return where(counts, self.lengths_sq[rover][poi], NOBODY)


class Walls(NamedTuple):
    """It has the methods of `OpenFloor`. The ways of one group of rovers are kept for their sensors."""

    plan: Plan
    min_distance: float
    group: tuple[int, int]  # its first rover, and the one after its last
    rovers_at: Places  # in world units, as last surveyed
    pois_at: Places
    posts: Places  # per POI: where a rover sees it well, and is least in the way; NaN if nowhere
    fields: Floats  # (hubs, POIs + 1): cells to each post, and last to a roomy place
    obstructed: Any  # (rovers, POIs): 0, HIDDEN or GIVEN_UP
    seen: Any  # likewise: 1 if there is a line of sight
    lengths_sq: Floats  # likewise, of the way as it is felt
    ways: Floats  # (2, POIs + 1, group): x and y, of that length and in the direction of its start
    idle: Ints  # per rover
    costs: Floats  # scratch, per POI: the shortest way by a hub,
    via: Ints  # and that hub
    field: Floats  # scratch, per hub

    @classmethod
    def create(cls, plan: Plan, min_distance: float, rovers: int, pois: int, group: range) -> Self:
        hubs, nowhere = len(plan.roadmap.hubs), complex(math.nan)
        fields, (obstructed, seen) = (
            floats(hubs, pois + 1),
            np.zeros((2, rovers, padded(pois)), np.int32),
        )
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
            fields,
            obstructed,
            seen,
            floats(rovers, pois),
            floats(2, pois + 1, len(group)),
            ints(rovers),
            floats(pois + 1),
            ints(pois + 1),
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
        return pois.behind(Claims(self.seen, self.lengths_sq, self.idle))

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
    return math.sqrt(way.real * way.real + way.imag * way.imag)


@kernel
def find_first_hubs(walls: Walls, place: complex) -> None:
    """Fill `costs` and `via`. Of two hubs in a line, the farther one wins."""
    roadmap, count = walls.plan.roadmap, len(walls.posts) + 1
    own, links = hubs_around(roadmap, place)
    for poi in blocks(count):
        walls.costs[poi] = FAR
    for link in links:
        hub = roadmap.links[link]
        if hub == own or is_clear(roadmap.passage, place, roadmap.hubs[hub]):
            first_leg = 0.999 * length_of(roadmap.hubs[hub] - place)
            for poi in blocks(count):
                cost = walls.fields[hub][poi] + first_leg
                walls.via[poi] = where(cost < walls.costs[poi], hub, walls.via[poi])
                walls.costs[poi] = minimum(cost, walls.costs[poi])


@kernel
def felt_way(walls: Walls, rover: int, poi: int, place: complex, seen: bool) -> complex:
    """In world units. A rover that is out of sight, or in a door, has not arrived."""
    plan, post, near = walls.plan, walls.posts[poi], walls.min_distance
    straight, scale = walls.pois_at[poi] - walls.rovers_at[rover], 1.0 / length_of(plan.unit)
    if walls.costs[poi] >= FAR or walls.obstructed[rover, poi] == GIVEN_UP:
        return complex(NO_WAY)
    arrived = seen and plan.roominess_at(place) >= min(plan.roominess_at(post), ROOMY) - TOLERANCE
    if arrived and length_of(straight) <= near:
        return straight
    beyond = length_of(plan.origin + plan.unit * walls.pois_at[poi] - post) * scale
    if (seen or beyond or walls.obstructed[rover, poi]) and is_clear(
        plan.roadmap.passage, place, post
    ):
        start = (post - place) / plan.unit if beyond else straight
        to_post = length_of(start)
    else:
        start = (plan.roadmap.hubs[walls.via[poi]] - place) / plan.unit
        to_post = walls.costs[poi] * scale
    length = max(to_post + beyond, 0.0 if arrived else near + min(to_post, LAST_STRETCH * near))
    return start * (length / max(length_of(start), 1e-9))


@kernel
def survey_rover(walls: Walls, rover: int) -> None:
    plan, count, member = walls.plan, len(walls.posts), rover - walls.group[0]
    place, kept = (
        plan.origin + plan.unit * walls.rovers_at[rover],
        walls.group[0] <= rover < walls.group[1],
    )
    find_first_hubs(walls, place)
    for poi in range(count):
        there = plan.origin + plan.unit * walls.pois_at[poi]
        open_to_view = walls.pois_at[poi] != NO_WAY and not walls.obstructed[rover, poi]
        seen = open_to_view and is_clear(plan.roadmap.sight, place, there)
        way = felt_way(walls, rover, poi, place, seen)
        walls.seen[rover, poi], walls.lengths_sq[rover, poi] = seen, way.real**2 + way.imag**2
        if kept:
            walls.ways[0, poi, member], walls.ways[1, poi, member] = way.real, way.imag
    if kept:
        cramped = plan.roominess_at(place) < ROOMY - TOLERANCE and walls.costs[count] < FAR
        way = (plan.roadmap.hubs[walls.via[count]] - place) / plan.unit if cramped else 0j
        walls.ways[0, count, member], walls.ways[1, count, member] = way.real, way.imag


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
