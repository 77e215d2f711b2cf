"""The `planner` baseline: a central assignment that sees everything and is told who has failed.

It is a local search from where the rovers stand, by interchange: send the rover to the site that
adds most to G, and repeat. It keeps nothing between steps, so every rover's node finds the same plan
from the same observation.
"""

from typing import Any, NamedTuple, Self

from rover_coordination.agents.drive_model import GAIN_WEIGHTS, Modelled
from rover_coordination.agents.routes import create_routes
from rover_coordination.agents.rule import Rule
from rover_coordination.agents.sensorimotor import RoverGroup
from rover_coordination.faults import CONTROLLER, STOPPED
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.difference_sensing import by_quadrant, close_ranges, spring
from rover_coordination.sim.health import Health
from rover_coordination.sim.maths import FAR, TINY, clip, cos_sin, rotate
from rover_coordination.sim.observers import Scores, find_observers
from rover_coordination.sim.points import Points
from rover_coordination.sim.sensing import Ranges, worth
from rover_coordination.simd import (
    Block,
    Floats,
    Ints,
    Lanes,
    blocks,
    floats,
    ints,
    kernel,
    maximum,
    numbers,
    sqrt,
    where,
)

HORIZON = 100  # steps over which a move must pay for the way there
LEAST_GAIN = 0.03  # of an average POI
REFINEMENTS = 4
UNSOUND = STOPPED | CONTROLLER


class Planner:
    """Rovers go where `Orders` says. They have the drive model of `es`."""

    @staticmethod
    def create(scenario: Scenario, group: RoverGroup, start: Floats | None) -> Modelled:
        return Modelled.around(Rule(group.size, 1.0, 0.0, False), 0, scenario, group, start)

    @staticmethod
    def weight_count(scenario: Scenario) -> int:
        return GAIN_WEIGHTS


class Orders(NamedTuple):
    """Stands in for a rover's sensors: the first four give the way to its goal."""

    ranges: Ranges
    max_move: float
    reach: float  # how far a rover gets within the horizon
    least_gain: float
    goals: Points  # per rover; with a value of 0, it is not counted on
    free: Ints  # per rover: whether it may yet be sent somewhere
    pois: Points  # a copy that is on no grid
    sites: Points  # each POI, and the point halfway to its nearest neighbour
    scores: Scores  # with every rover at its goal
    added: Floats  # per site: what one more rover would add there
    gains: Floats  # per site: what one rover would gain by going there
    numbers: Ints
    routes: Any  # like `Straight`
    sent_to: Ints  # per rover: its site, or -1

    @classmethod
    def create(cls, scenario: Scenario, group_size: int) -> Self:
        ranges = close_ranges(scenario)._replace(far=FAR)
        rovers, pois = scenario.rovers, scenario.poi_slots
        routes, to_pois, to_sites = create_routes(scenario)
        places = Points.create(pois).behind(to_pois)
        places.value[:] = 0
        return cls(
            ranges,
            scenario.max_move,
            HORIZON * scenario.max_move + sum(scenario.size),
            LEAST_GAIN * scenario.mean_poi_value / ranges.near,
            Points.create(rovers),
            ints(rovers),
            places,
            Points.create(2 * pois).behind(to_sites),
            Scores.create(rovers, pois),
            floats(2 * pois),
            floats(2 * pois),
            numbers(rovers),
            routes,
            ints(rovers),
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
        plan(self, rovers, flags, pois)
        for rover in range(poses.size):
            number = health.numbers[rover]
            dx, dy = (
                self.goals.x[number] - rovers.x[number],
                self.goals.y[number] - rovers.y[number],
            )
            idle = self.scores.difference[number] < self.least_gain
            dx, dy = self.routes.move_of(number, self.sent_to[number], idle, dx, dy)
            sensors[0, rover], sensors[1, rover] = dx / self.max_move, dy / self.max_move
        for block in blocks(poses.size):
            cos, sin = cos_sin(poses.heading[block])
            ahead, left = rotate(sensors[0][block], sensors[1][block], cos, -sin)
            for quadrant, way in enumerate(by_quadrant(ahead, left)):
                sensors[quadrant][block] = way


@kernel
def plan(orders: Orders, rovers: Points, flags: Ints, pois: Points) -> None:
    """Sound rovers count only on each other and on stopped ones. Erratic ones take what is left."""
    goals = orders.goals
    for poi in blocks(pois.size):
        orders.pois.x[poi], orders.pois.y[poi] = pois.x[poi], pois.y[poi]
        orders.pois.value[poi] = pois.value[poi]
    place_sites(orders.sites, orders.pois)
    orders.routes.prepare_sites(rovers, orders.pois, orders.sites)
    for rover in blocks(rovers.size):
        orders.sent_to[rover] = -1
        goals.x[rover], goals.y[rover] = rovers.x[rover], rovers.y[rover]
        goals.value[rover] = where((flags[rover] & UNSOUND) == CONTROLLER, 0.0, rovers.value[rover])
    send_all(orders, flags, 0)
    for _ in range(REFINEMENTS):
        refine(orders, flags)
    send_all(orders, flags, CONTROLLER)


@kernel
def send_all(orders: Orders, flags: Ints, ailment: int) -> None:
    """Send, at most once each, the rovers that are unsound in just this way."""
    count = 0
    for rover in range(orders.goals.size):
        orders.free[rover] = flags[rover] & UNSOUND == ailment
        count += orders.free[rover]
    while count and send_one(orders):
        count -= 1


@kernel
def place_sites(sites: Points, pois: Points) -> None:
    for poi in blocks(pois.size):
        x, y = pois.x[poi], pois.y[poi]
        least, nearest_x, nearest_y = FAR, x, y
        for other in range(pois.size):
            dx, dy = pois.x[other] - x, pois.y[other] - y
            distance_sq = dx * dx + dy * dy
            closer = (distance_sq < least) & (distance_sq > 0.0) & (pois.value[other] > 0.0)
            least = where(closer, distance_sq, least)
            nearest_x = where(closer, pois.x[other], nearest_x)
            nearest_y = where(closer, pois.y[other], nearest_y)
        sites.x[poi], sites.y[poi] = 0.5 * (x + nearest_x), 0.5 * (y + nearest_y)
    for place in range(pois.size):
        sites.x[pois.size + place], sites.y[pois.size + place] = pois.x[place], pois.y[place]


@kernel
def worth_from(orders: Orders, site: Block, poi: int) -> Lanes:
    pois, sites = orders.pois, orders.sites
    dx, dy = sites.x[site] - pois.x[poi], sites.y[site] - pois.y[poi]
    return worth(pois.value[poi], sites.walls.apart(dx * dx + dy * dy, poi, site), orders.ranges)


@kernel
def score_goals(orders: Orders, pois: Points) -> None:
    orders.pois.walls.survey(orders.goals, orders.pois)
    find_observers(orders.scores, orders.goals, pois, orders.ranges)


@kernel
def send_one(orders: Orders) -> bool:
    """Send a free rover to a site, if one gains by it."""
    goals, sites, scores, gains = orders.goals, orders.sites, orders.scores, orders.gains
    score_goals(orders, orders.pois)
    for site in blocks(sites.size):
        added = 0.0
        for poi in range(orders.pois.size):
            added += maximum(worth_from(orders, site, poi) - scores.observed[poi], 0.0)
        orders.added[site] = added
    best, chosen, destination = orders.least_gain, -1, 0
    for rover in range(goals.size):
        if orders.free[rover]:
            rate_sites(orders, rover)
            for place in range(sites.size):
                if gains[place] > best and orders.pois.value[place % orders.pois.size]:
                    best, chosen, destination = gains[place], rover, place
    if chosen >= 0:
        goals.x[chosen], goals.y[chosen] = sites.x[destination], sites.y[destination]
        goals.value[chosen], orders.free[chosen], orders.sent_to[chosen] = 1.0, 0, destination
    return chosen >= 0


@kernel
def rate_sites(orders: Orders, rover: int) -> None:
    """Fill `gains`: the rover's D at each site, less a share for the way there, less its D now."""
    goals, sites, scores, gains = orders.goals, orders.sites, orders.scores, orders.gains
    for site in blocks(sites.size):
        gains[site] = orders.added[site]
    for poi in range(orders.pois.size):
        if scores.observer[poi] == rover:
            second = scores.observed[poi] - scores.margin[poi]
            for site in blocks(sites.size):
                kept = worth_from(orders, site, poi) - second
                gains[site] += clip(kept, 0.0, scores.margin[poi])
    for site in blocks(sites.size):
        dx, dy = sites.x[site] - goals.x[rover], sites.y[site] - goals.y[rover]
        share = (
            1.0 - sqrt(orders.routes.way_length_sq(dx * dx + dy * dy, rover, site)) / orders.reach
        )
        gains[site] = gains[site] * share - scores.difference[rover]


@kernel
def refine(orders: Orders, flags: Ints) -> None:
    """Move each sound rover's goal up the slope of its D."""
    goals, pois, scores = orders.goals, orders.pois, orders.scores
    score_goals(orders, pois.walls.as_felt(pois))
    for rover in blocks(goals.size):
        x, y = goals.x[rover], goals.y[rover]
        east = north = total = x - x
        for poi in range(pois.size):
            dx, dy = pois.walls.way_to(pois.x[poi] - x, pois.y[poi] - y, poi, rover)
            distance = sqrt(dx * dx + dy * dy) + TINY
            number = orders.numbers[rover]
            pull, stiffness = spring(scores, pois, poi, number, distance, orders.ranges)
            east, north = east + pull * dx / distance, north + pull * dy / distance
            total += stiffness
        scale = where((flags[rover] & UNSOUND) == 0, 1.0 / (total + TINY), 0.0)
        goals.x[rover], goals.y[rover] = x + east * scale, y + north * scale
