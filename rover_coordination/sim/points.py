"""Rovers and POIs as arrays, filed by grid cell so that a finite sensor range costs linear time.

Every list is in ascending order, and a thing out of range adds exactly zero to a sum. Sums over a
cell's list therefore equal those over everything, bit for bit.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.faults import GONE
from rover_coordination.simd import (
    WIDTH,
    Block,
    Floats,
    Indices,
    Ints,
    Lanes,
    blocks,
    floats,
    kernel,
    view,
    where,
)


class Grid(NamedTuple):
    """Square cells. Nothing matters to anything more than `reach` away."""

    columns: int = 1
    rows: int = 1
    side: float = math.inf
    reach: float = math.inf

    @classmethod
    def covering(cls, width: float, height: float, reach: float, rovers: int) -> Self:
        reach = reach * 1.001 + 1e-6 * max(width, height)  # float32 distances may round either way
        side = max(reach * 1.001, math.sqrt(width * height * 1.5 * WIDTH / rovers))
        columns, rows = math.ceil(width / side), math.ceil(height / side)
        return cls(columns, rows, side, reach) if columns * rows > 9 else cls()

    @kernel
    def cells(self) -> int:
        return self.columns * self.rows

    @kernel
    def span(self, centre: float, reach: float, count: int) -> range:
        """The columns, or rows, that an interval touches."""
        low = min(max((centre - reach) / self.side, 0.0), count - 1.0)
        high = min(max((centre + reach) / self.side, 0.0), count - 1.0)
        return range(int(low), int(high) + 1)


class Lists(NamedTuple):
    """One list of point numbers per cell, end to end."""

    first: Ints
    entries: Indices

    @classmethod
    def create(cls, grid: Grid, count: int, cells_each: int) -> Self:
        if grid.cells() == 1:
            return cls(np.array([0, count], np.int32), np.arange(count, dtype=np.uint32))
        return cls(np.zeros(grid.cells() + 2, np.int32), np.zeros(count * cells_each, np.uint32))


class OpenFloor(NamedTuple):
    """What lies between the rovers and the POIs, when that is nothing. See `sim/walls.py`."""

    unused: int = 0  # Numba cannot call a method of an empty tuple

    @kernel
    def has_walls(self) -> bool:
        return False

    @kernel
    def survey(self, rovers: Any, pois: Any) -> None:
        """Call this after anything has moved, and before the other methods."""

    @kernel
    def sees(self, rover: int, poi: int) -> bool:
        return True

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        """The squared distance that counts in a score, given the straight one."""
        return distance_sq

    @kernel
    def way_to(self, dx: Lanes, dy: Lanes, poi: int, member: Block) -> tuple[Lanes, Lanes]:
        """Where a member of the group feels a POI to be, given where it is."""
        return dx, dy

    @kernel
    def way_from_door(self, zero: Lanes, member: Block) -> tuple[Lanes, Lanes]:
        """The way out of a door or other narrow place, if the member is in one."""
        return zero, zero

    @kernel
    def as_felt(self, pois: Any) -> Any:
        """The POIs, for finding the rover that is to look after each."""
        return pois

    @kernel
    def claim(
        self, scores: Any, claims: Any, least: float, rovers: Any, pois: Any, ranges: Any
    ) -> Any:
        """Scores whose observers are those rovers."""
        return scores

    @kernel
    def settle(self, pois: Any) -> None:
        """Move new POIs out of the walls."""


class Points(NamedTuple):
    """Rovers (which have a value of 1 unless absent or dead) or POIs (whose heading is unused)."""

    size: int
    x: Floats
    y: Floats
    heading: Floats
    value: Floats
    grid: Grid
    inside: Lists
    near: Lists
    walls: Any = OpenFloor()  # for POIs

    @classmethod
    def create(cls, size: int, grid: Grid | None = None) -> Self:
        grid = grid or Grid()
        inside, near = Lists.create(grid, size, 1), Lists.create(grid, size, 9)
        x, y, heading, value = floats(4, size)
        value[:] = 1
        return cls(size, x, y, heading, value, grid, inside, near)

    @kernel
    def behind(self, walls: Any) -> "Points":
        x, y, heading, value = self.x, self.y, self.heading, self.value
        return Points(self.size, x, y, heading, value, self.grid, self.inside, self.near, walls)


@view
def inside(points: Points, cell: int) -> Indices:
    """The points in a cell."""
    return points.inside.entries[points.inside.first[cell] : points.inside.first[cell + 1]]


@view
def near(points: Points, cell: int) -> Indices:
    """The points that may be within reach of somewhere in a cell."""
    return points.near.entries[points.near.first[cell] : points.near.first[cell + 1]]


@kernel
def refile(points: Points) -> None:
    """Bring the cells' lists up to date after points have moved."""
    if points.grid.cells() > 1:
        file_within(points.inside, points, 0.0)
        file_within(points.near, points, points.grid.reach)


@kernel
def file_within(lists: Lists, points: Points, reach: float) -> None:
    """A counting sort of each point into every cell within `reach` of it."""
    grid, first = points.grid, lists.first
    for cell in range(len(first)):
        first[cell] = 0
    for filing in range(2):
        for point in range(points.size):
            for row in grid.span(points.y[point], reach, grid.rows):
                for column in grid.span(points.x[point], reach, grid.columns):
                    cell = row * grid.columns + column
                    if filing:
                        lists.entries[first[cell + 1]] = point
                        first[cell + 1] += 1
                    else:
                        first[cell + 2] += 1
        if not filing:
            for cell in range(2, len(first)):
                first[cell] += first[cell - 1]


@kernel
def hide_gone(rovers: Points, flags: Ints) -> None:
    """A rover of no value is not sensed, and observes nothing."""
    for rover in blocks(rovers.size):
        rovers.value[rover] = where((flags[rover] & GONE) != 0, 0.0, 1.0)


@kernel
def within(points: Points, other: int, x: float, y: float, radius: float) -> bool:
    dx, dy = points.x[other] - x, points.y[other] - y
    return dx * dx + dy * dy <= radius * radius


@kernel
def known_to(known: Indices, rovers: Points, cell: int, rover: int, radius: float) -> int:
    """List the rovers within a radius of one, itself included, and return how many there are."""
    x, y, count = rovers.x[rover], rovers.y[rover], 0
    for other in near(rovers, cell):
        known[count] = other
        count += within(rovers, other, x, y, radius)
    return count
