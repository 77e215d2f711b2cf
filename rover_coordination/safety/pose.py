"""A place and a heading on the floor, in metres and radians."""

import cmath
import math
from typing import Any, NamedTuple


class Pose(NamedTuple):
    x: float
    y: float
    heading: float

    @property
    def place(self) -> complex:
        return complex(self.x, self.y)

    def carry(self, places: Any) -> Any:
        """From this pose's own frame."""
        return self.place + places * cmath.rect(1, self.heading)

    def then(self, step: "Pose") -> "Pose":
        """Where a step given in this pose's own frame ends."""
        end = self.carry(step.place)
        return Pose(end.real, end.imag, math.remainder(self.heading + step.heading, math.tau))

    def inverse(self) -> "Pose":
        return Pose(0, 0, -self.heading).then(Pose(-self.x, -self.y, 0))

    def near(self, other: "Pose", distance: float, turn: float) -> bool:
        turned = abs(math.remainder(self.heading - other.heading, math.tau))
        return turned <= turn and math.hypot(self.x - other.x, self.y - other.y) <= distance


ORIGIN = Pose(0.0, 0.0, 0.0)
