"""The ideal rover on a map: a wall stops it, and it slides along one that it is already at."""

from typing import NamedTuple

from rover_coordination.sim.motion import IdealDrive
from rover_coordination.sim.plan import Plan, length_of
from rover_coordination.sim.points import Points
from rover_coordination.sim.sight import Openness, cell_of, free_share
from rover_coordination.simd import Floats, blocks, kernel

SHORT = 0.25  # cells by which it stops short
SLIDE_BELOW = 0.3  # the share of its move


class WalledDrive(NamedTuple):
    open_floor: IdealDrive
    plan: Plan
    before: Floats  # (2, rovers)

    @kernel
    def move(self, rovers: Points, moves: Floats, step: int) -> None:
        plan, before, sight = self.plan, self.before, self.plan.roadmap.sight
        for block in blocks(rovers.size):
            before[0][block], before[1][block] = rovers.x[block], rovers.y[block]
        self.open_floor.move(rovers, moves, step)
        for rover in range(rovers.size):
            start = plan.to_cells(before[0, rover], before[1, rover])
            goal = plan.to_cells(rovers.x[rover], rovers.y[rover])
            end = slide(sight, start, goal)
            if end != goal:
                place = plan.to_units(end)
                rovers.x[rover], rovers.y[rover] = place.real, place.imag
                if not sight[cell_of(sight, plan.to_cells(rovers.x[rover], rovers.y[rover]))]:
                    rovers.x[rover], rovers.y[rover] = (
                        before[0, rover],
                        before[1, rover],
                    )  # by rounding


@kernel
def advance(sight: Openness, start: complex, goal: complex) -> complex:
    share = free_share(sight, start, goal)
    if share == 1.0:
        return goal
    return start + (goal - start) * max(share - SHORT / max(length_of(goal - start), 1e-9), 0.0)


@kernel
def slide(sight: Openness, start: complex, goal: complex) -> complex:
    end = advance(sight, start, goal)
    if length_of(end - start) >= SLIDE_BELOW * length_of(goal - start):
        return end
    across = advance(sight, end, complex(goal.real, end.imag))
    along = advance(sight, end, complex(end.real, goal.imag))
    return across if length_of(across - end) > length_of(along - end) else along
