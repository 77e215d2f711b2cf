"""Follows a straight line through a map's cells, exactly, and in few steps where there is room."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rover_coordination.simd import kernel

# Per cell: 0 if it is blocked, and else the chessboard distance to the nearest that is.
type Openness = NDArray[np.uint8]


@kernel
def cell_of(cells: NDArray[np.generic], place: complex) -> tuple[int, int]:
    """Off the grid, it is a cell of the border, which is blocked."""
    rows, columns = cells.shape
    return int(min(max(place.imag, 0.0), rows - 1.0)), int(min(max(place.real, 0.0), columns - 1.0))


@kernel
def free_share(openness: Openness, start: complex, end: complex) -> float:
    """The share of the way at which the line first enters a blocked cell, or 1 if it never does.

    Each step crosses a square that is known to be free. The line leaves that through a side and never
    through a corner, so it cannot slip between two cells that touch diagonally.
    """
    (row, column), x, y = cell_of(openness, start), start.real, start.imag
    dx, dy, share = end.real - x, end.imag - y, 0.0
    if max(abs(dx), abs(dy)) < int(openness[row, column]) - 1:
        return 1.0
    east, north = int(dx >= 0), int(dy >= 0)
    per_column, per_row = 1.0 / max(abs(dx), 1e-12), 1.0 / max(abs(dy), 1e-12)
    while True:
        reach = int(openness[row, column]) - 1
        if reach < 0:
            return share
        across = (reach + abs(column + east - x)) * per_column + 1e12 * (dx == 0)
        along = (reach + abs(row + north - y)) * per_row + 1e12 * (dy == 0)
        share = min(across, along)
        if share >= 1.0:
            return 1.0
        if across < along:
            column += (2 * east - 1) * (reach + 1)
            row = min(
                max(math.floor(y + share * dy), row - reach * (1 - north)), row + reach * north
            )
        else:
            row += (2 * north - 1) * (reach + 1)
            low, high = column - reach * (1 - east), column + reach * east
            column = min(max(math.floor(x + share * dx), low), high)


@kernel
def is_clear(openness: Openness, start: complex, end: complex) -> bool:
    return free_share(openness, start, end) == 1.0


@kernel
def is_clear_again(
    openness: Openness, start: complex, end: complex, blockers: Any, line: int
) -> bool:
    """The same, and quicker for a line that has moved a little: the same wall may well still block it.

    `blockers[line]` is the centre of the cell that last did.
    """
    way, hint = end - start, blockers[line] - start
    for share in (hint.real / (way.real + 1e-12), hint.imag / (way.imag + 1e-12)):
        if 0.0 < share < 1.0 and not openness[cell_of(openness, start + way * share)]:
            return False
    share = free_share(openness, start, end)
    row, column = cell_of(openness, start + way * (share + 1e-6))
    blockers[line] = complex(column + 0.5, row + 0.5)
    return share == 1.0
