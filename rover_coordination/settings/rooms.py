"""The part of a map that a team can reach, and how far each cell is from a wall."""

import cmath
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from rover_coordination.errors import InputError
from rover_coordination.settings.maps import Map
from rover_coordination.settings.places import Arena

MOST_SPOTS = 2**16
UNEXPLORED_GREY = 205  # Nav2's map saver has written thresholds by which this grey reads as free


class WallGrid:
    """A map's cells, cut down to the free ones and a blocked border.

    A place in the grid is a complex number, column + i row, and a cell spans one unit of each.
    """

    def __init__(self, source: Map) -> None:
        free = source.free
        if not free.any():
            raise InputError(f"the map {source} has no free floor; check its negate and thresholds")
        (self._cut,) = ndimage.find_objects(free.view(np.uint8))
        self.source, self.free, (x, y, yaw) = source, self.cut(free), source.origin
        self.cell = cmath.rect(source.resolution, yaw)  # one column's step on the map
        first = complex(self._cut[1].start - 1, self._cut[0].start - 1)
        self.corner = complex(x, y) + first * self.cell

    def cut(self, cells: Any) -> Any:
        """From the whole image's cells."""
        return np.pad(cells[self._cut], 1)

    def to_grid(self, place: Any) -> Any:
        return (place - self.corner) / self.cell

    def to_metres(self, place: Any) -> Any:
        return self.corner + place * self.cell

    def index(self, place: Any) -> tuple[Any, Any]:
        """The row and column under a place in metres. Off the grid, it is a cell of the border."""
        at, (rows, columns) = self.to_grid(place), self.free.shape
        return at.imag.clip(0, rows - 1).astype(int), at.real.clip(0, columns - 1).astype(int)

    def centres(self, rows: Any, columns: Any) -> Any:
        """In metres."""
        return self.to_metres(columns + 0.5 + 1j * (rows + 0.5))

    @cached_property
    def nearest(self) -> Any:
        """(2, rows, columns): the row and the column of the nearest blocked cell."""
        return nearest_of(~self.free)

    @cached_property
    def clearance(self) -> Any:
        """Metres from a cell's centre to the nearest blocked cell's edge."""
        rows, columns = np.indices(self.free.shape, np.float32, sparse=True)
        cells = np.hypot(self.nearest[0] - rows, self.nearest[1] - columns) - np.float32(0.5)
        return cells * np.float32(self.source.resolution)


def nearest_of(cells: Any) -> Any:
    found = ndimage.distance_transform_edt(~cells, return_distances=False, return_indices=True)
    return found.astype(np.int16)


class Room:
    """`floor` is the connected part of the map on which a robot's centre may be.

    There it is `berth` metres from any wall. At `roomy` metres, others can pass it on every side.
    """

    def __init__(
        self,
        walls: WallGrid,
        berth: float,
        roomy: float,
        fence: Arena | None,
        starts: list[complex],
    ) -> None:
        self.walls, self.berth, self.roomy = walls, berth, roomy
        fenced, spare = walls.free.copy(), walls.source.resolution / 4
        wide = walls.clearance >= berth
        if fence:
            for row, columns in enumerate(np.broadcast_to(np.arange(wide.shape[1]), wide.shape)):
                at = walls.centres(row, columns)
                across = np.minimum(at.real - fence.left, fence.right - at.real)
                inside = np.minimum(across, np.minimum(at.imag - fence.bottom, fence.top - at.imag))
                fenced[row] &= inside > 0
                wide[row] &= inside >= berth - spare
        if not wide.any():
            where = " inside the arena" * bool(fence)
            raise InputError(
                f"the map {walls.source} has no free floor{where} that is {2 * berth:.2f} m wide"
            )
        self.floor = self._chosen(wide, starts)
        parts, _ = ndimage.label(fenced)
        around = parts == parts.flat[self.floor.argmax()]
        self.area = int(around.sum()) * walls.source.resolution**2
        self.arena = fence or self._bounds(around)

    def _chosen(self, wide: Any, starts: list[complex]) -> Any:
        """The part that most robots start in, or else the largest that has been explored."""
        parts, count = ndimage.label(wide)
        explored = self.walls.cut(self.walls.source.pixels[0] != UNEXPLORED_GREY)
        sizes = np.bincount(parts[explored], minlength=count + 1)
        votes = np.bincount([0, *(self._label_near(parts, at) for at in starts)], None, count + 1)
        return parts == 1 + np.lexsort((sizes[1:], votes[1:]))[-1]

    def _label_near(self, parts: Any, place: complex) -> int:
        """A robot may start nearer to a wall than it would drive."""
        ring = np.exp(2j * np.pi * np.arange(16) / 16) * (self.berth + abs(self.walls.cell)) / 2
        return int(parts[self.walls.index(place + np.append(ring, 0))].max())

    def _bounds(self, cells: Any) -> Arena:
        rows, columns = np.nonzero(cells & ~ndimage.binary_erosion(cells))
        at = self.walls.to_metres(np.add.outer(columns + 1j * rows, [0, 1, 1j, 1 + 1j]))
        sides = at.real.min(), at.imag.min(), at.real.max(), at.imag.max()
        return Arena(*(round(float(side), 6) for side in sides))

    def clearance(self, x: float, y: float) -> float:
        """Metres to the nearest wall, to within a cell. It is negative inside one."""
        return float(self.walls.clearance[self.walls.index(np.complex128(x, y))])

    def reaches(self, x: float, y: float) -> bool:
        return bool(self._label_near(self.floor, complex(x, y)))

    def spots(self, least_clearance: float = 0.0) -> Any:
        """The centres, in metres, of an even sample of the floor's cells."""
        cells = np.flatnonzero(self.floor & (self.walls.clearance >= least_clearance))
        if len(cells) > MOST_SPOTS:  # by the golden ratio, so that they form no stripes
            picks = np.arange(MOST_SPOTS) * 0.6180339887498949 % 1 * len(cells)
            cells = cells[np.sort(picks.astype(int))]
        return self.walls.centres(*np.divmod(cells, self.floor.shape[1]))

    @lru_cache(maxsize=2)  # noqa: B019
    def spread(self, count: int) -> list[complex]:
        """A place in each of `count` equal shares of the floor, clear of doors if possible."""
        spots = self.spots(self.roomy)
        enough = len(spots) >= min(MOST_SPOTS, count * (self.roomy / abs(self.walls.cell)) ** 2)
        return _spread(spots if enough else self.spots(), count)


def _spread(spots: Any, count: int) -> list[complex]:
    if count == 1 or len(spots) == 1:
        return [complex(np.round(spots[abs(spots - spots.mean()).argmin()], 4))] * count
    along = max(spots.real, spots.imag, key=np.ptp)
    order, first = np.argsort(along, kind="stable"), count // 2
    low, high = np.split(spots[order], [max(1, len(spots) * first // count)])
    return _spread(low, first) + _spread(high, count - first)


walls_of = lru_cache(maxsize=2)(WallGrid)


@lru_cache(maxsize=2)
def room_of(
    source: Map, berth: float, roomy: float, fence: Arena | None, starts: tuple[complex, ...]
) -> Room:
    return Room(walls_of(source), berth, roomy, fence, list(starts))
