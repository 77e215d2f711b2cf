"""A map's walls as a small picture that covers the arena."""

from functools import lru_cache
from typing import Any

import numpy as np

from rover_coordination.settings.scenario import Scenario

PIXELS = 480  # along the longer side
NO_WALLS = np.zeros((0, 0), bool)


@lru_cache(maxsize=1)
def floor_plan(scenario: Scenario) -> Any:
    """True where there is a wall, however thin. Row 0 is at the bottom."""
    if not scenario.map:
        return NO_WALLS
    grid, floor = scenario.room.walls, scenario.floor
    pixel = max(max(floor.size) / PIXELS, abs(grid.cell) / 2)
    (columns, rows), (left, bottom) = (
        (max(1, round(side / pixel)) for side in floor.size),
        floor[:2],
    )
    x = left + (np.arange(columns) + 0.5) * floor.size[0] / columns
    y = bottom + (np.arange(rows) + 0.5) * floor.size[1] / rows
    return grid.clearance[grid.index(x + 1j * y[:, None])] < (pixel - abs(grid.cell)) / 2
