"""Things on the floor that no map shows, for a physics simulator. Lengths are in metres."""

from typing import Any, NamedTuple

from rover_coordination.errors import InputError
from rover_coordination.settings import values
from rover_coordination.settings.values import COORDINATE, Kind, number

MOST_OBSTACLES = 1000
SIDE = number(0.01, 1000)


class Obstacle(NamedTuple):
    """A box, or else an upright cylinder."""

    x: float
    y: float
    size: tuple[float, ...] = (0.0, 0.0)  # along its heading, and across
    heading: float = 0.0  # degrees
    radius: float = 0.0


def _obstacle(given: Any) -> Obstacle:
    if isinstance(given, Obstacle):
        return given
    fields = values.entries("obstacle field", given, Obstacle._fields, "xy")
    x, y = (COORDINATE.parse(f"an obstacle's {axis}", fields[axis]) for axis in "xy")
    if ("size" in fields) == ("radius" in fields):
        raise InputError(f"the obstacle at ({x:.10g}, {y:.10g}) needs either a size or a radius")
    if "radius" in fields:
        return Obstacle(x, y, radius=SIDE.parse("an obstacle's radius", fields["radius"]))
    sides = values.numbers("an obstacle's size", fields["size"], SIDE, 1, 2)
    heading = number(-360, 360).parse("an obstacle's heading", fields.get("heading", 0))
    return Obstacle(x, y, (sides[0], sides[-1]), heading)


def _obstacles(name: str, value: Any) -> tuple[Obstacle, ...]:
    if not isinstance(value or (), list | tuple) or len(value) > MOST_OBSTACLES:
        raise InputError(f"{name} must be {OBSTACLES.valid}, with at most {MOST_OBSTACLES:,}")
    return tuple(map(_obstacle, value))


def _plain(obstacle: Obstacle) -> dict[str, Any]:
    x, y, size, heading, radius = obstacle
    shape = {"radius": radius} if radius else {"size": list(size), "heading": heading}
    return {"x": x, "y": y, **shape}


OBSTACLES = Kind(
    _obstacles,
    "a list like [{x: 1, y: 0, size: [1, 0.4], heading: 30}, {x: 0, y: 1, radius: 0.2}]",
    lambda obstacles: list(map(_plain, obstacles)),
)
