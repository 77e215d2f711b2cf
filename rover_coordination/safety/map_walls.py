"""The map's walls around a robot, as a few points for steering and safety."""

import math
from typing import Any, NamedTuple, Self

from rover_coordination.safety.limits import GAP, OWN_GAP, SHARE, Body, note_obstacle
from rover_coordination.safety.steering import lookahead
from rover_coordination.settings.groups import RobotSettings
from rover_coordination.simd import Doubles, kernel

PROBES = 9  # at the robot's centre, and in a ring around it
_RING = tuple(complex(math.cos(n * math.pi / 4), math.sin(n * math.pi / 4)) for n in range(8))


class MapWalls(NamedTuple):
    """Positions count from the arena's lower left corner, in metres."""

    nearest: Any  # as in `WallGrid`
    origin: complex  # that corner, in cells,
    metre: complex  # and one metre along x

    @classmethod
    def create(cls, scenario: RobotSettings) -> Self:
        grid, floor = scenario.room.walls, scenario.floor
        return cls(grid.nearest, grid.to_grid(complex(floor.left, floor.bottom)), 1 / grid.cell)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@kernel
def note_map(things: Doubles, count: int, body: Body, walls: MapWalls, place: complex) -> int:
    """Add a row for the nearest wall of each probe. Returns the new number of rows."""
    here, (_, rows, columns) = walls.origin + walls.metre * place, walls.nearest.shape
    ring, reach = abs(walls.metre) * (body.radius + lookahead(body) * 0.7), lookahead(body)
    for probe in range(PROBES):
        at = here + ring * _RING[probe - 1] if probe else here
        row, column = int(min(max(at.imag, 0), rows - 1)), int(min(max(at.real, 0), columns - 1))
        bottom, left = float(walls.nearest[0, row, column]), float(walls.nearest[1, row, column])
        wall = complex(min(max(here.real, left), left + 1), min(max(here.imag, bottom), bottom + 1))
        way = (wall - here) / walls.metre
        note_obstacle(things, count, body, way.real, way.imag, 0.0)
        things[count, SHARE] = OWN_GAP
        if things[count, GAP] < reach:
            count += 1
        elif not probe:
            break
    return count
