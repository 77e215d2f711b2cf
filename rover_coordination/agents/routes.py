"""How the `planner` baseline gets a rover to a site: straight there, or on a map round the walls."""

import cmath
from typing import Any, NamedTuple

from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.plan import Plan
from rover_coordination.sim.points import OpenFloor, Points
from rover_coordination.sim.roadmap import ROOMY
from rover_coordination.sim.walls import Walls
from rover_coordination.simd import Block, Lanes, kernel


class Straight(NamedTuple):
    unused: int = 0  # Numba cannot call a method of an empty tuple

    @kernel
    def prepare_sites(self, rovers: Points, pois: Points, sites: Points) -> None:
        """Call this when the sites are placed."""

    @kernel
    def way_length_sq(self, distance_sq: Lanes, rover: int, site: Block) -> Lanes:
        return distance_sq

    @kernel
    def move_of(
        self, rover: int, site: int, idle: bool, dx: float, dy: float
    ) -> tuple[float, float]:
        """The move of a rover whose goal is at (dx, dy). The site is -1 if it was not sent to one."""
        return dx, dy


class Routes(NamedTuple):
    walls: Walls  # between the rovers and the sites

    @kernel
    def prepare_sites(self, rovers: Points, pois: Points, sites: Points) -> None:
        """A POI's site becomes its post, and so does a halfway site that is not in the open."""
        plan = self.walls.plan
        pois.walls.survey(rovers, pois)
        for site in range(sites.size):
            post = pois.walls.posts[site % pois.size]
            cramped = plan.roominess_at(plan.to_cells(sites.x[site], sites.y[site])) < ROOMY
            if cramped and not cmath.isnan(post):
                sites.x[site], sites.y[site] = plan.to_units(post).real, plan.to_units(post).imag
            sites.value[site] = pois.value[site % pois.size]
        sites.walls.survey(pois, sites)
        self.walls.survey(rovers, sites)

    @kernel
    def way_length_sq(self, distance_sq: Lanes, rover: int, site: Block) -> Lanes:
        return self.walls.lengths_sq[rover][site]

    @kernel
    def move_of(
        self, rover: int, site: int, idle: bool, dx: float, dy: float
    ) -> tuple[float, float]:
        if site < 0 and not idle:
            return dx, dy
        ways = self.walls.ways  # of which the last is the way out of a door
        return ways[0, site, rover], ways[1, site, rover]


def create_routes(scenario: Scenario) -> tuple[Any, Any, Any]:
    """The routes, and the walls between the goals and the POIs and between the POIs and the sites."""
    if not scenario.map:
        return Straight(), OpenFloor(), OpenFloor()
    plan, rovers, pois = Plan.create(scenario), scenario.rovers, scenario.poi_slots
    return (
        Routes(Walls.create(plan, 0.0, rovers, 2 * pois)),
        Walls.create(plan, scenario.close_range, rovers, pois),
        Walls.create(plan, 0.0, pois, 2 * pois),
    )
