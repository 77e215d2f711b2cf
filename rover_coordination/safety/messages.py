"""What a guard and the world tell each other. msg/RobotState.msg and Traffic.msg explain the fields."""

import math
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

NO_CONTACT = "no contact with the world"


class RobotState(NamedTuple):
    clock: float = 0.0
    located: bool = False
    pose: Sequence[float] = (0.0, 0.0, 0.0)
    uncertainty: float = 0.0
    observing: bool = False
    driving: bool = False
    failed: bool = True
    condition: str = "silent"
    latch: int = 0
    permitted_until: float = 0.0
    odom_frame: str = ""
    odom_pose: Sequence[float] = (0.0, 0.0, 0.0)
    obstacles: Sequence[float] = ()
    thwarted: int = 0
    stopped: bool = False
    alone: bool = False
    carrying_on: bool = False
    sightings: Sequence[float] = ()
    heard_at: Sequence[float] = ()

    def sighted(self, robots: int) -> list[tuple[float, ...]]:
        """Each robot's x, y, heading, age and uncertainty, or nothing if they are not all sound."""
        fits = (len(self.sightings), len(self.heard_at)) == (5 * robots, robots)
        sound = fits and math.isfinite(sum(self.sightings))
        return list(batched(self.sightings, 5)) if sound else []


class Traffic(NamedTuple):
    run: str
    running: bool
    estop: bool
    x: Sequence[float]
    y: Sequence[float]
    heading: Sequence[float]
    age: Sequence[float]
    uncertainty: Sequence[float]
    under_way: Sequence[bool]
    roaming: Sequence[bool]
    released: Sequence[int]
    heard_at: Sequence[float]
    asked_at: Sequence[float]
    permitted_until: Sequence[float]

    def is_sound(self, robots: int) -> bool:
        places = self.x, self.y, self.heading, self.age, self.uncertainty
        fits = all(len(table) == robots for table in self[3:])
        return fits and math.isfinite(sum(map(sum, places)))
