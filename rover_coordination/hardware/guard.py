"""The guard: the one source of a real base's commands, which is zero unless all is well."""

import cmath
import math
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.hardware.localization import JUMP, STALE, Localizer, Pose
from rover_coordination.hardware.stall import StallDetector
from rover_coordination.results.files import read_arrays, write_arrays
from rover_coordination.robots.safety import (
    WALLS,
    Body,
    note_obstacle,
    note_walls,
    stopping_distance,
)
from rover_coordination.robots.steering import lookahead, steer
from rover_coordination.settings.scenario import Scenario

PERIOD = 0.05
STALE_SCAN = 0.45  # a TurtleBot3 scans five times a second
STILL = (0.0, 0.0, 0.0)
# Troubles that last until an operator puts the robot back:
OUT, STALLED, LOST = "taken out", "not moving when told to", "lost: call put_back_at_start"
ASTRAY = "has been in another run: put it on its start mark and call put_back_at_start"


class Traffic(Protocol):
    run: str
    running: bool
    estop: bool
    x: Sequence[float]
    y: Sequence[float]
    age: Sequence[float]
    under_way: Sequence[bool]
    released: Sequence[int]


@dataclass
class Memory:
    """What outlives the guard's process."""

    latch: int = 0
    trouble: str = ""
    run: str = ""  # in which odometry was tied to the start pose,
    frame: tuple[float, ...] = ()  # and how


def _new_latch() -> int:
    return 1 + secrets.randbelow(2**31)


class Guard:
    """Every time is that of this computer's monotonic clock."""

    def __init__(self, scenario: Scenario, number: int, path: Path) -> None:
        self._scenario, self._number, self._path = scenario, number, path
        self._bodies = [Body.create(scenario, other) for other in range(scenario.rovers)]
        self._body = self._bodies[number]
        x, y, degrees = scenario.team[number].start or STILL
        self._start = Pose(x, y, math.radians(degrees))
        self._dead_reckoning = scenario.localization == "odom"
        self.localizer = Localizer(scenario.localization, scenario.profile(number).max_speed)
        self.memory = self._recall()
        self._saved = replace(self.memory)
        self._stall = StallDetector(self._body.radius)
        self._traffic: Traffic | None = None
        self._traffic_at = self._rover_at = self._goal_expires = -math.inf
        self._scan: tuple[float, list[complex]] | None = None
        self._move_stamp: object = None
        self._goal: complex | None = None
        self.wiring_fault = ""

    def _recall(self) -> Memory:
        if not self._path.exists():
            return Memory()
        try:
            saved = read_arrays(self._path, "latch", "trouble", "run", "frame")
        except InputError:
            return Memory(latch=_new_latch())  # it may have held an e-stop
        return Memory(
            int(saved["latch"]), str(saved["trouble"]), str(saved["run"]), tuple(saved["frame"])
        )

    def remember(self) -> None:
        """Call this after the command is out, so that a slow disk never delays a stop."""
        if self.memory != self._saved:
            write_arrays(self._path, **asdict(self.memory))
            self._saved = replace(self.memory)

    def estop(self) -> None:
        self.memory.latch = self.memory.latch or _new_latch()

    def take_reading(self, now: float, stamp: float, reading: Pose) -> None:
        if not self.localizer.take(now, stamp, reading) and self.localizer.frame:
            self._lose_track()

    def _lose_track(self) -> None:
        self.localizer.frame = None
        if self._dead_reckoning:
            self.memory.trouble, self.memory.frame = LOST, ()

    def take_scan(self, now: float, points: list[complex]) -> None:
        pose = self.pose(now) or self._start
        self._scan = (
            now,
            [complex(*pose[:2]) + point * cmath.exp(1j * pose.heading) for point in points],
        )

    def take_move(self, now: float, stamp: object, vx: float, vy: float) -> None:
        """The rover's wish for one step, as a velocity in the map frame. Repeats are its pulse."""
        self._rover_at, pose, seconds = now, self.pose(now), self._scenario.seconds_per_step
        if stamp != self._move_stamp and pose:
            self._move_stamp, self._goal_expires = stamp, now + 1.5 * seconds
            moving = (vx or vy) and math.isfinite(vx + vy)
            self._goal = complex(*pose[:2]) + complex(vx, vy) * seconds if moving else None

    def take_traffic(self, now: float, traffic: Traffic) -> None:
        tables = traffic.x, traffic.y, traffic.age, traffic.under_way, traffic.released
        if any(
            len(table) != len(self._bodies) or not math.isfinite(sum(table)) for table in tables
        ):
            return
        self._traffic, self._traffic_at, memory = traffic, now, self.memory
        if traffic.estop:
            self.estop()
        elif memory.latch == traffic.released[self._number]:
            memory.latch = 0
        if self._dead_reckoning and self.localizer.fresh(now):
            self._tie_odometry(now, traffic)

    def _tie_odometry(self, now: float, traffic: Traffic) -> None:
        """A robot is taken to be on its mark for its first run. Later, an operator must say so."""
        memory, me = self.memory, self._number
        if memory.run != traffic.run:
            self.localizer.frame = None
            memory.trouble = OUT if memory.trouble == OUT else ASTRAY if memory.run else ""
            if traffic.under_way[me]:
                memory.run = traffic.run
                self._lose_track()
            elif traffic.running and not memory.trouble:
                self._anchor(traffic.run)
        elif self.localizer.frame is None and memory.frame:
            self.localizer.frame = Pose(*memory.frame)
            pose = self.localizer.pose(now) or self._start
            if math.dist(pose[:2], (traffic.x[me], traffic.y[me])) > JUMP + self._body.max_speed:
                self._lose_track()

    def _anchor(self, run: str) -> None:
        self.localizer.anchor(self._start)
        self.memory.run, self.memory.frame = run, tuple(self.localizer.frame or ())

    def take_out(self) -> str:
        """Like `put_back`, it returns why it cannot, or else nothing."""
        self.memory.trouble = OUT
        return ""

    def put_back(self, now: float, at_start: bool) -> str:
        if self._dead_reckoning and at_start:
            if not (self._traffic and self.localizer.fresh(now)):
                return "there is no odometry, or no world node"
            self._anchor(self._traffic.run)
        astray = self._traffic and self.memory.run not in ("", self._traffic.run)
        if self.pose(now) is None or (self._dead_reckoning and astray):
            return "its pose is unknown; put it on its start mark and call put_back_at_start"
        self.memory.trouble, self._stall = "", StallDetector(self._body.radius)
        return ""

    def pose(self, now: float) -> Pose | None:
        waiting = self._dead_reckoning and self._traffic and self._traffic.run != self.memory.run
        return self._start if waiting and self.localizer.fresh(now) else self.localizer.pose(now)

    def failure(self, now: float) -> str:
        """The robot's own reason to stand still, if it has one."""
        pose = self.pose(now)
        reasons = {
            self.memory.trouble: self.memory.trouble,
            "no fresh pose": pose is None,
            self.wiring_fault: self.wiring_fault,
            "outside the arena": pose and self._scenario.floor.clearance(*pose[:2]) < 0,
            "laser silent": self._scan and now - self._scan[0] > STALE_SCAN,
            "rover node silent": now - self._rover_at > STALE,
        }
        return next((reason for reason, applies in reasons.items() if applies), "")

    def condition(self, now: float) -> str:
        """Any reason to stand still."""
        if self.memory.latch:
            return "e-stopped"
        if self._traffic is None or now - self._traffic_at > STALE:
            return self.memory.trouble or "no contact with the world"
        started = self._traffic.running and self.localizer.frame
        return self.failure(now) or ("" if started else "waiting for start")

    def command(self, now: float) -> tuple[float, float, float]:
        """Speed ahead, speed to the left, and turn rate."""
        pose = self.pose(now)
        if self.condition(now) or now > self._goal_expires:
            self._goal = None
        if self._goal is None or pose is None:
            return STILL
        way = self._goal - complex(*pose[:2])
        command = steer(self._body, self._surroundings(now, pose), pose.heading, way.real, way.imag)
        if self._stall.stalled(pose, command, PERIOD):
            self.memory.trouble = STALLED
        return command if math.isfinite(sum(command)) and not self.memory.trouble else STILL

    def _surroundings(self, now: float, pose: Pose) -> np.ndarray:
        assert self._traffic
        traffic = self._traffic
        body = self._body
        floor = self._scenario.floor
        here = complex(*pose[:2])
        obstacles = [(point, 0.0) for point in self._scan[1]] if self._scan else []
        for number, other in enumerate(self._bodies):
            if number != self._number:
                # A silent robot stays an obstacle, as large as all the places where it can have stopped.
                age = traffic.age[number] + now - self._traffic_at
                unseen = min(
                    other.max_speed * age,
                    other.max_speed * STALE + stopping_distance(other, other.max_speed),
                )
                obstacles.append(
                    (complex(traffic.x[number], traffic.y[number]), other.radius + unseen)
                )
        reach = body.radius + lookahead(body)
        obstacles = [
            (at - here, radius) for at, radius in obstacles if abs(at - here) - radius < reach
        ]
        things = np.zeros((WALLS + len(obstacles), 4))
        note_walls(things, body, pose.x - floor.left, pose.y - floor.bottom, *floor.size)
        for row, (offset, radius) in enumerate(obstacles, WALLS):
            note_obstacle(things, row, body, offset.real, offset.imag, radius)
        return things
