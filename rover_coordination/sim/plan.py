"""A roadmap in world units, and the places on it for POIs and for the rovers that observe them."""

import cmath
import math
from typing import Any, NamedTuple, Self

from rover_coordination.errors import InputError
from rover_coordination.safety.detour import dot
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.sim.points import Points
from rover_coordination.sim.roadmap import ROOMY, Roadmap, roadmap_of
from rover_coordination.sim.sight import cell_of, is_clear
from rover_coordination.simd import (
    entry,
    kernel,
)

RINGS, RAYS, POST_RANGE = 10, 24, 0.9  # a post is sought within this share of min_distance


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


@kernel
def length_of(way: complex) -> float:
    """`abs` takes far longer."""
    return math.sqrt(dot(way, way))


def check_place(scenario: LiveSettings, x: float, y: float) -> None:
    """Refuse a POI, at so many metres, that no robot can observe."""
    if not scenario.map:
        return
    plan, name = Plan.create(scenario), f"the POI at ({x:.10g}, {y:.10g})"
    place = plan.origin + plan.unit * complex(*scenario.to_units(x, y))
    near = scenario.close_range
    if scenario.room.clearance(x, y) < 0:
        raise InputError(f"{name} is in a wall of the map, or in its unknown space")
    if cmath.isnan(find_post(plan, place, near)):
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
def find_post(plan: Plan, poi: complex, min_distance: float) -> complex:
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
