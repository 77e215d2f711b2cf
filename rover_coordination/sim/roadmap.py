"""The shortest ways through a room, between all pairs of about a thousand places on its floor.

The floor is cut into patches, each of which has a hub that all of its cells can drive straight to.
Hubs that can drive straight to each other are linked, and SciPy's Dijkstra finds the distance field
of each. Any POI's field then follows from those of the hubs around it, in microseconds.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rover_coordination.errors import InputError
from rover_coordination.settings.rules import IDEAL_BERTH
from rover_coordination.sim.sight import Openness, is_clear
from rover_coordination.simd import Floats, Ints, entry

if TYPE_CHECKING:
    from rover_coordination.settings.rooms import Room

SQUARES = 700  # that the floor is first cut into
LONGEST_LINK = 3.3  # sides of such a square
MOST_HUBS = 12_000
FIELDS_AT_ONCE = 500
type Places = NDArray[np.complex128]


class Roadmap(NamedTuple):
    """Places and lengths are in cells of the room's grid."""

    sight: Openness  # to a line of sight,
    passage: Openness  # and to a robot's centre
    roominess: Openness  # 0 off the floor, and up to MOST_ROOMY on it
    hub_of: NDArray[np.int16]  # per cell; off the floor, that of the nearest cell on it
    hubs: Places
    first_link: Ints  # per hub, where in `links` its own begin
    links: Ints  # a hub is linked to itself too
    fields: Floats  # (hubs, hubs): the length of the shortest way
    way_out: Floats  # per hub: likewise, to the nearest place where a robot is in nobody's way
    spots: Places  # an even sample of the floor
    longest_link: float
    pointlike: bool  # whether a rover can go wherever it can see

    @classmethod
    def blank(cls) -> Self:
        """One roomy cell, which everything is in."""
        cells, centre = np.pad(np.ones((1, 1), np.uint8), 1), np.array([1.5 + 1.5j])
        links, fields = np.arange(2, dtype=np.int32), np.zeros((1, 1), np.float32)
        hub_of = np.zeros((3, 3), np.int16)
        grids = cells, cells, cells * ROOMY, hub_of
        return cls(*grids, centre, links, links[:1], fields, fields[0], centre, 1.0, True)


# The roominess of a cell: in which a robot can be passed on every side, that leaves some to spare,
# and beyond which none is better.
PASSABLE, ROOMY, MOST_ROOMY = 18, 20, 26


@entry
def _are_clear(clear: Any, passage: Openness, starts: Ints, ends: Ints) -> None:
    """Between the centres of cells, which are given by their flat indices."""
    columns = passage.shape[1]
    for n in range(len(clear)):
        start = complex(starts[n] % columns + 0.5, starts[n] // columns + 0.5)
        clear[n] = is_clear(
            passage, start, complex(ends[n] % columns + 0.5, ends[n] // columns + 0.5)
        )


def _clear(passage: Openness, starts: Any, ends: Any) -> Any:
    clear = np.zeros(len(starts), bool)
    _are_clear(clear, passage, starts.astype(np.int32), ends.astype(np.int32))
    return clear


def _best_of_each(groups: Any, merits: Any, cells: Any) -> Any:
    """For groups numbered from 0 on, the cell of greatest merit."""
    best = np.full(groups.max(initial=-1) + 1, np.iinfo(np.int64).min)
    np.maximum.at(best, groups, merits.astype(np.int64) << 32 | cells)
    return best & 0xFFFFFFFF


def _patches(floor: Any, passage: Openness, roominess: Openness, side: int) -> tuple[Any, Any]:
    """Each cell's hub, or -1, and each hub's cell. What a hub cannot reach gets another."""
    from scipy import ndimage

    (rows, columns), hubs = floor.shape, np.zeros(0, np.int64)
    hub_of, todo = np.full(floor.shape, -1, np.int16), np.flatnonzero(floor).astype(np.int32)
    in_square = np.zeros((3, 3, 3, 3), bool)
    in_square[1, :, 1, 1] = in_square[1, 1, 1, :] = True
    while len(todo) and len(hubs) <= MOST_HUBS:
        squares = np.zeros((-(-rows // side), side, -(-columns // side), side), bool)
        row, column = np.divmod(todo, columns)
        index = row // side, row % side, column // side, column % side
        squares[index] = True
        patch = ndimage.label(squares, in_square)[0][index] - 1
        off_centre = (2 * index[1] - side) ** 2 + (2 * index[3] - side) ** 2
        merit = roominess.ravel()[todo].astype(np.int32) * (2 * side**2 + 1) - off_centre
        new = _best_of_each(patch, merit, todo)
        reached = _clear(passage, todo, new[patch])
        hub_of.ravel()[todo[reached]] = len(hubs) + patch[reached]
        hubs, todo = np.append(hubs, new), todo[~reached]
    return hub_of, hubs


def _borders(hub_of: Any, roominess: Openness) -> tuple[Any, Any]:
    """The pairs of hubs whose patches touch, and the roomiest cell of each border."""
    flat, found = hub_of.ravel(), []
    for step in (1, hub_of.shape[1]):
        here, there = flat[:-step], flat[step:]
        cells = np.flatnonzero((here != there) & (here >= 0) & (there >= 0))
        found.append(
            [np.minimum(here[cells], there[cells]), np.maximum(here[cells], there[cells]), cells]
        )
    low, high, cells = np.concatenate(found, axis=1)
    pairs, border = np.unique(low << 16 | high, return_inverse=True)
    gates = _best_of_each(border, roominess.ravel()[cells], cells)
    return np.column_stack([pairs >> 16, pairs & 0xFFFF]), gates


def _graph(passage: Openness, cells: Any, reach: float, forced: Any) -> tuple[Places, Any]:
    """The places of these cells, and the lengths of their links as a sparse matrix."""
    from scipy import sparse, spatial

    row, column = np.divmod(cells, passage.shape[1])
    places, own = column + 0.5 + 1j * (row + 0.5), np.arange(len(cells))
    pairs = spatial.KDTree(np.column_stack([row, column])).query_pairs(reach, output_type="ndarray")
    pairs = np.concatenate([pairs[_clear(passage, *cells[pairs.T])], forced])
    a, b = np.unique(np.concatenate([pairs, pairs[:, ::-1], np.column_stack([own, own])]), axis=0).T
    index = a.astype(np.int32), b.astype(np.int32)
    return places, sparse.csr_matrix((abs(places[a] - places[b]) + 1e-6, index))


@lru_cache(maxsize=2)
def roadmap_of(room: "Room") -> Roadmap:
    from scipy import ndimage  # slow to import
    from scipy.sparse.csgraph import dijkstra

    from rover_coordination.settings.rooms import nearest_of

    walls, floor = room.walls, room.floor
    # A little narrower than the floor allows, so that a ragged wall needs no hub in each notch.
    least = max(room.berth - max(abs(walls.cell), IDEAL_BERTH), 0.0)
    sight, passage = (
        ndimage.distance_transform_cdt(cells).clip(0, 255).astype(np.uint8)
        for cells in (walls.free, walls.clearance > least)
    )
    roominess = ((walls.clearance * (PASSABLE / room.roomy)).clip(1, MOST_ROOMY) * floor).astype(
        np.uint8
    )
    side = max(2, round(math.sqrt(floor.sum() / SQUARES)))
    (hub_of, cells), reach = _patches(floor, passage, roominess, side), LONGEST_LINK * side
    if len(cells) <= MOST_HUBS:
        # Where two patches touch, and their hubs have no short way between them, the border gets one.
        pairs, gates = _borders(hub_of, roominess)
        graph = _graph(passage, cells, reach, pairs[:0])[1]
        apart = np.flatnonzero(graph[pairs[:, 0]].multiply(graph[pairs[:, 1]]).sum(axis=1) == 0)
        forced = np.column_stack(
            [pairs[apart].ravel(), len(cells) + np.arange(len(apart)).repeat(2)]
        )
        cells = np.append(cells, gates[apart])
    if len(cells) > MOST_HUBS:
        raise InputError(
            f"the map {walls.source} is too cluttered: its ways need over {MOST_HUBS:,} places. "
            "Clean it of specks, or choose a part of it with arena"
        )
    hubs, graph = _graph(passage, cells, reach, forced)
    fields = np.zeros((len(hubs), len(hubs)), np.float32)
    for some in np.array_split(np.arange(len(hubs)), 1 + len(hubs) // FIELDS_AT_ONCE):
        fields[some] = dijkstra(graph, indices=some)
    roomy = roominess.ravel()[cells] >= ROOMY
    way_out = fields.min(axis=0, where=roomy[:, None], initial=np.inf)
    hub_of, spots = hub_of[tuple(nearest_of(floor))], walls.to_grid(room.spots())
    links = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    return Roadmap(
        sight, passage, roominess, hub_of, hubs, *links, fields, way_out, spots, reach, not least
    )
