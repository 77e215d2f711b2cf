"""Fills the tables of `Walls`. They follow from the positions alone, so only what has moved is redone."""

import cmath
import math
from typing import Any

import numpy as np

from rover_coordination.sim.maths import FAR
from rover_coordination.sim.plan import find_post, length_of
from rover_coordination.sim.roadmap import PASSABLE, ROOMY, Roadmap
from rover_coordination.sim.sight import cell_of, is_clear, is_clear_again
from rover_coordination.simd import (
    Floats,
    blocks,
    entry,
    kernel,
    maximum,
    minimum,
    sqrt,
    where,
)

HIDDEN, GIVEN_UP = 1, 2  # what a robot's lidar can add to the map, of a POI
NO_WAY = 1e9  # the length of a way that does not exist
TOLERANCE = ROOMY - PASSABLE  # of roominess, between a post and a place that will do as well
# As shares of min_distance:
LAST_STRETCH = 0.3  # until a rover has arrived, a POI feels up to this much farther than that,
NEXT_STEP = 0.4  # and a rover looks this far ahead for a shadow


@kernel
def hubs_around(roadmap: Roadmap, place: complex) -> tuple[int, range]:
    """The hub of a place, and where its links are."""
    own = int(roadmap.hub_of[cell_of(roadmap.hub_of, place)])
    return own, range(roadmap.first_link[own], roadmap.first_link[own + 1])


@kernel
def survey_poi(walls: Any, poi: int) -> None:
    plan, roadmap, field = walls.plan, walls.plan.roadmap, walls.field
    place = plan.origin + plan.unit * walls.pois_at[poi]
    exists = walls.pois_at[poi] != NO_WAY
    post = walls.posts[poi] = (
        find_post(plan, place, walls.min_distance) if exists else complex(math.nan)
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
def find_ways_by_hubs(walls: Any, place: complex) -> None:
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
def take_short_cut(walls: Any, rover: int, poi: int, place: complex) -> None:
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
def feel_ways(walls: Any, rover: int) -> None:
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
def keep_sight_of(walls: Any, rover: int, held: int, place: complex) -> None:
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
def survey_rover(walls: Any, rover: int) -> None:
    plan, count = walls.plan, len(walls.posts)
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
    walls.starts[0, count], walls.starts[1, count] = way_out.real, way_out.imag
    for axis in range(2):
        for poi in range(count + 1):
            walls.ways[axis, poi, rover] = walls.starts[axis, poi]


@entry
def survey_all(
    walls: Any, rover_x: Floats, rover_y: Floats, poi_x: Floats, poi_y: Floats, values: Floats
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
