"""Simulated bases, each steered as its guard would steer it."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.safety.detour import create_detours, navigate
from rover_coordination.safety.limits import GAP, WALLS, Body, note_obstacle, note_walls
from rover_coordination.safety.map_walls import PROBES, MapWalls, note_map
from rover_coordination.safety.steering import lookahead, steer
from rover_coordination.settings.groups import RobotSettings
from rover_coordination.sim.motion import IdealDrive
from rover_coordination.sim.points import Points
from rover_coordination.sim.streams import Key, Purpose, stream, uniform
from rover_coordination.sim.walled_motion import WalledDrive
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Floats, Ints, blocks, entry, floats, kernel

TICK = 0.1  # seconds between commands; each takes effect one tick late


class OpenPilot(NamedTuple):
    unused: int = 0  # Numba cannot call a method of an empty tuple

    @kernel
    def pilot(
        self, drive: Any, robot: int, count: int, dx: float, dy: float
    ) -> tuple[float, float, float]:
        """The robot's command, given the first `count` rows of its surroundings."""
        return steer(body_of(drive, robot), drive.things[:count], drive.poses[robot, 2], dx, dy)


class MapPilot(NamedTuple):
    walls: MapWalls
    detours: Any

    @kernel
    def pilot(
        self, drive: Any, robot: int, count: int, dx: float, dy: float
    ) -> tuple[float, float, float]:
        body, (x, y, heading), things = body_of(drive, robot), drive.poses[robot], drive.things
        rows = note_map(things, count, body, self.walls, complex(x, y))
        for row in range(count, rows):
            drive.least_gap[0] = min(drive.least_gap[0], things[row, GAP])
        detour, place, way = self.detours[robot], complex(x, y), complex(dx, dy)
        return navigate(detour, body, things[:rows], count, place, heading, way, drive.tick)


class RobotDrive(NamedTuple):
    key: Key
    numbers: Ints
    metres_per_unit: float
    width: float
    height: float
    ticks: int
    tick: float
    bodies: Doubles  # (robots, fields of Body)
    poses: Doubles  # (robots, 3): x, y, heading
    goals: Doubles  # (robots, 2); NaN for a robot told to stay
    commands: Doubles  # (robots, 3): ahead, left, turn; the latest,
    pending: Doubles  # the one that the base is following,
    speeds: Doubles  # and what it has reached
    slip: Floats  # (2, robots), from -1 to 1
    neighbours: Ints  # (robots, robots): those that can come to matter within this step, then -1
    things: Doubles  # scratch
    least_gap: Doubles  # so far: to a wall, and between two robots
    steering: Any  # an `OpenPilot` or a `MapPilot`

    @classmethod
    def create(cls, scenario: RobotSettings, world: World) -> Self:
        count, ticks = scenario.rovers, math.ceil(scenario.seconds_per_step / TICK - 1e-9)
        poses, commands, pending, speeds = np.zeros((4, count, 3))
        width, height = scenario.floor.size
        return cls(
            world.key,
            world.numbers,
            scenario.metres_per_unit,
            float(width),
            float(height),
            ticks,
            scenario.seconds_per_step / ticks,
            np.array([Body.create(scenario, number) for number in range(count)], float),
            poses,
            np.zeros((count, 2)),
            commands,
            pending,
            speeds,
            floats(2, count),
            np.zeros((count, count), np.int32),
            np.zeros((WALLS + count + PROBES, 4)),
            np.full(2, math.inf),
            MapPilot(MapWalls.create(scenario), create_detours(count))
            if scenario.map
            else OpenPilot(),
        )

    @kernel
    def move(self, rovers: Points, moves: Floats, step: int) -> None:
        scale = self.metres_per_unit
        for robot in range(rovers.size):
            x, y, heading = rovers.x[robot] * scale, rovers.y[robot] * scale, rovers.heading[robot]
            self.poses[robot, 0], self.poses[robot, 1], self.poses[robot, 2] = x, y, heading
            ahead, left = moves[0, robot] * scale, moves[1, robot] * scale
            dx, dy = rotated(ahead, left, heading) if ahead or left else (math.nan, math.nan)
            self.goals[robot, 0], self.goals[robot, 1] = x + dx, y + dy
        find_neighbours(self)
        for tick in range(self.ticks):
            for block in blocks(rovers.size):
                source = stream(self.key, Purpose.WHEELS, self.numbers[block], step)
                for axis in range(2):
                    self.slip[axis][block] = 2.0 * uniform(source, 2 * tick + axis) - 1.0
            for robot in range(rovers.size):
                command(self, robot)
            for robot in range(rovers.size):
                roll(self, robot)
        for robot in range(rovers.size):
            x, y, heading = self.poses[robot, 0], self.poses[robot, 1], self.poses[robot, 2]
            rovers.x[robot], rovers.y[robot] = x / scale, y / scale
            rovers.heading[robot] = (heading + math.pi) % math.tau - math.pi


def create_drive(scenario: RobotSettings, world: World) -> Any:
    if scenario.physical:
        return RobotDrive.create(scenario, world)
    ideal = IdealDrive(*scenario.size)
    return (
        WalledDrive(ideal, world.pois.walls.plan, floats(2, scenario.rovers))
        if scenario.map
        else ideal
    )


@entry
def move(drive: Any, rovers: Points, moves: Floats, step: int) -> None:
    drive.move(rovers, moves, step)


@kernel
def rotated(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


@kernel
def body_of(drive: RobotDrive, robot: int) -> Body:
    row = drive.bodies[robot]
    return Body(
        row[0] > 0, row[1] > 0, row[2], row[3], row[4], row[5], row[6], row[7], row[8], row[9]
    )


@kernel
def find_neighbours(drive: RobotDrive) -> None:
    poses, seconds = drive.poses, 1.5 * drive.ticks * drive.tick
    for robot in range(len(poses)):
        body, found = body_of(drive, robot), 0
        own_reach = body.radius + lookahead(body) + body.max_speed * seconds
        for other in range(len(poses)):
            dx, dy = poses[other, 0] - poses[robot, 0], poses[other, 1] - poses[robot, 1]
            reach = (
                own_reach + body_of(drive, other).radius + body_of(drive, other).max_speed * seconds
            )
            if other != robot and dx * dx + dy * dy < reach * reach:
                drive.neighbours[robot, found] = other
                found += 1
        drive.neighbours[robot, found] = -1


@kernel
def command(drive: RobotDrive, robot: int) -> None:
    body, poses, things, count = body_of(drive, robot), drive.poses, drive.things, WALLS
    x, y = poses[robot, 0], poses[robot, 1]
    note_walls(things, body, x, y, drive.width, drive.height)
    for other in drive.neighbours[robot]:
        if other < 0:
            break
        radius = body_of(drive, other).radius
        note_obstacle(things, count, body, poses[other, 0] - x, poses[other, 1] - y, radius)
        count += 1
    for row in range(count):
        kind = int(row >= WALLS)
        drive.least_gap[kind] = min(drive.least_gap[kind], things[row, GAP])
    dx, dy = drive.goals[robot, 0] - x, drive.goals[robot, 1] - y
    for axis, speed in enumerate(drive.steering.pilot(drive, robot, count, dx, dy)):
        drive.pending[robot, axis], drive.commands[robot, axis] = drive.commands[robot, axis], speed


@kernel
def roll(drive: RobotDrive, robot: int) -> None:
    body = body_of(drive, robot)
    speeds = drive.speeds[robot]
    pose = drive.poses[robot]
    tick = drive.tick
    for axis, limit in enumerate((body.acceleration, body.acceleration, body.turn_acceleration)):
        speeds[axis] += min(
            max(drive.pending[robot, axis] - speeds[axis], -limit * tick), limit * tick
        )
    turn = speeds[2] * tick * (1 + body.noise * drive.slip[1, robot])
    distance = tick * (1 + body.noise * drive.slip[0, robot])
    dx, dy = rotated(speeds[0] * distance, speeds[1] * distance, pose[2] + turn / 2)
    pose[0], pose[1], pose[2] = pose[0] + dx, pose[1] + dy, pose[2] + turn
