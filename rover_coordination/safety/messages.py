"""What a guard and the world tell each other. msg/RobotState.msg and Traffic.msg explain the fields."""

from collections.abc import Sequence
from typing import NamedTuple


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
    released: Sequence[int]
    heard_at: Sequence[float]
    asked_at: Sequence[float]
    permitted_until: Sequence[float]
