"""Simulated bases, each steered as its guard would steer it."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.safety.detour import create_detours, navigate
from rover_coordination.safety.limits import GAP, WALLS, Body, note_obstacle, note_walls
from rover_coordination.safety.map_walls import PROBES, MapWalls, note_map
from rover_coordination.safety.steering import lookahead, steer
from rover_coordination.settings.groups import RobotSettings
from rover_coordination.sim.maths import clip, cos_sin, rotate
from rover_coordination.sim.motion import IdealDrive
from rover_coordination.sim.points import Points
from rover_coordination.sim.streams import Key, Purpose, stream, uniform
from rover_coordination.sim.walled_motion import WalledDrive
from rover_coordination.sim.world import World
from rover_coordination.simd import (
    Block,
    Doubles,
    Floats,
    Ints,
    Lanes,
    blocks,
    column,
    entry,
    floats,
    kernel,
    where,
)

TICK = 0.1  # seconds between commands; each takes effect one tick late
NOWHERE = 1e9  # the x of a neighbour that a robot lacks
RADIUS = Body._fields.index("radius")


class OpenPilot(NamedTuple):
    """It steers a block of robots at once."""

    others: Floats  # (neighbours, 3, robots): x, y and radius
    things: Floats  # (WALLS + neighbours, 4, robots)

    @kernel
    def pilot(self, drive: Any, most: int) -> None:
        """Fill `drive.commands`. No robot has more than `most` neighbours."""
        poses, others = drive.poses, self.others
        for slot in range(most):
            for robot in range(drive.size):
                other = drive.neighbours[slot, robot]
                others[slot, 0, robot] = poses[0, other] if other >= 0 else NOWHERE
                others[slot, 1, robot] = poses[1, other]
                others[slot, 2, robot] = drive.bodies[RADIUS, other]
        for robot in blocks(drive.size):
            body, things = body_of(drive, robot), column(self.things[: WALLS + most], robot)
            x, y, heading = poses[0][robot], poses[1][robot], poses[2][robot]
            note_walls(things, body, x, y, drive.width, drive.height)
            for slot in range(most):
                near = others[slot]
                dx, dy = near[0][robot] - x, near[1][robot] - y
                note_obstacle(things, WALLS + slot, body, dx, dy, near[2][robot])
            note_gaps(drive, robot, things, WALLS + most)
            dx, dy = drive.goals[0][robot] - x, drive.goals[1][robot] - y
            for axis, speed in enumerate(steer(body, things, heading, dx, dy)):
                drive.commands[axis][robot] = speed


class MapPilot(NamedTuple):
    """It steers one robot at a time, since each may be on a detour of its own."""

    walls: MapWalls
    detours: Any
    things: Doubles  # (WALLS + neighbours + PROBES, 4)

    @kernel
    def pilot(self, drive: Any, most: int) -> None:
        poses, things = drive.poses, self.things
        for robot in range(drive.size):
            body, count = body_of(drive, robot), WALLS
            x, y = np.float64(poses[0, robot]), np.float64(poses[1, robot])
            heading = np.float64(poses[2, robot])
            note_walls(things, body, x, y, drive.width, drive.height)
            for other in drive.neighbours[:most, robot]:
                if other >= 0:
                    dx, dy = poses[0, other] - x, poses[1, other] - y
                    note_obstacle(things, count, body, dx, dy, drive.bodies[RADIUS, other])
                    count += 1
            place = complex(x, y)
            seen = things[: note_map(things, count, body, self.walls, place)]
            note_gaps(drive, robot, seen, count)
            way = complex(drive.goals[0, robot] - x, drive.goals[1, robot] - y)
            chosen = navigate(
                self.detours[robot], body, seen, count, place, heading, way, drive.tick
            )
            for axis, speed in enumerate(chosen):
                drive.commands[axis, robot] = speed


class RobotDrive(NamedTuple):
    """Its arrays have a column for each robot, in metres."""

    size: int
    key: Key
    numbers: Ints
    metres_per_unit: float
    width: float
    height: float
    ticks: int
    tick: float
    bodies: Floats  # the fields of Body
    reaches: Floats  # within a step: how far it may come, and how far it may look
    poses: Floats  # x, y and heading
    goals: Floats  # x and y; NaN for a robot told to stay
    commands: Floats  # ahead, left and turn: the latest,
    pending: Floats  # the one that the base is following,
    speeds: Floats  # and what it has reached
    neighbours: Ints  # those that can come to matter within this step, then -1
    gaps: Floats  # the least so far: to a wall, and to another robot
    steering: Any  # an `OpenPilot` or a `MapPilot`

    @classmethod
    def create(cls, scenario: RobotSettings, world: World) -> Self:
        count, ticks = scenario.rovers, math.ceil(scenario.seconds_per_step / TICK - 1e-9)
        team = [Body.create(scenario, number) for number in range(count)]
        bodies, reaches = floats(len(Body._fields), count), floats(2, count)
        bodies[:, :count] = np.transpose(team)
        coming = [body.radius + 1.5 * scenario.seconds_per_step * body.max_speed for body in team]
        reaches[:, :count] = coming, np.add(coming, list(map(lookahead, team)))
        poses, commands, pending, speeds = floats(4, 3, count)
        steering: Any = OpenPilot(floats(count, 3, count), floats(WALLS + count, 4, count))
        if scenario.map:
            things = np.zeros((WALLS + count + PROBES, 4))
            steering = MapPilot(MapWalls.create(scenario), create_detours(count), things)
        width, height = scenario.floor.size
        return cls(
            count,
            world.key,
            world.numbers,
            scenario.metres_per_unit,
            float(width),
            float(height),
            ticks,
            scenario.seconds_per_step / ticks,
            bodies,
            reaches,
            poses,
            floats(2, count),
            commands,
            pending,
            speeds,
            np.zeros((count, count), np.int32),
            floats(2, count) + np.float32(math.inf),
            steering,
        )

    @property
    def least_gap(self) -> Floats:
        """So far: to a wall, and between two robots."""
        return self.gaps[:, : self.size].min(axis=1)

    @kernel
    def move(self, rovers: Points, moves: Floats, step: int) -> None:
        scale, poses = self.metres_per_unit, self.poses
        for robot in blocks(self.size):
            x, y, heading = rovers.x[robot] * scale, rovers.y[robot] * scale, rovers.heading[robot]
            poses[0][robot], poses[1][robot], poses[2][robot] = x, y, heading
            ahead, left = moves[0][robot] * scale, moves[1][robot] * scale
            dx, dy = rotate(ahead, left, *cos_sin(heading))
            self.goals[0][robot] = where((ahead != 0.0) | (left != 0.0), x + dx, math.nan)
            self.goals[1][robot] = y + dy
        most = find_neighbours(self)
        for tick in range(self.ticks):
            self.steering.pilot(self, most)
            for robot in blocks(self.size):
                roll(self, robot, step, tick)
        for robot in blocks(self.size):
            # Scaling back could move a robot that has not moved.
            for axis, places in enumerate((rovers.x, rovers.y)):
                moved = poses[axis][robot] != places[robot] * scale
                places[robot] = where(moved, poses[axis][robot] / scale, places[robot])
            rovers.heading[robot] = poses[2][robot]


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
def body_of(drive: RobotDrive, robot: Block) -> Body:
    """Of one robot, or of a block."""
    rows = drive.bodies
    return Body(
        *(rows[0][robot] > 0, rows[1][robot] > 0, rows[2][robot], rows[3][robot], rows[4][robot]),
        *(rows[5][robot], rows[6][robot], rows[7][robot], rows[8][robot], rows[9][robot]),
    )


@kernel
def find_neighbours(drive: RobotDrive) -> int:
    """Returns the most that any robot has."""
    poses, reaches, most = drive.poses, drive.reaches, 0
    for robot in range(drive.size):
        found = 0
        for other in range(drive.size):
            dx, dy = poses[0, other] - poses[0, robot], poses[1, other] - poses[1, robot]
            reach = reaches[0, other] + reaches[1, robot]
            if dx * dx + dy * dy < reach * reach and other != robot:
                drive.neighbours[found, robot], found = other, found + 1
        drive.neighbours[most:found, :robot] = -1
        drive.neighbours[found:most, robot] = -1
        most = max(most, found)
    return most


@kernel
def note_gaps(drive: RobotDrive, robot: Block, things: Any, movable: int) -> None:
    """The rows from WALLS up to `movable` are robots."""
    for row in range(things.shape[0]):
        least = drive.gaps[int(WALLS <= row < movable)]
        least[robot] = min(least[robot], things[row, GAP])


@kernel
def wrapped(angle: Lanes) -> Lanes:
    return angle - where(angle > math.pi, math.tau, where(angle < -math.pi, -math.tau, 0.0))


@kernel
def roll(drive: RobotDrive, robot: Block, step: int, tick: int) -> None:
    body, speeds, poses, seconds = body_of(drive, robot), drive.speeds, drive.poses, drive.tick
    for axis, limit in enumerate((body.acceleration, body.acceleration, body.turn_acceleration)):
        change = drive.pending[axis][robot] - speeds[axis][robot]
        speeds[axis][robot] += clip(change, -limit * seconds, limit * seconds)
        drive.pending[axis][robot] = drive.commands[axis][robot]
    source = stream(drive.key, Purpose.WHEELS, drive.numbers[robot], step)
    driven = seconds * (1.0 + body.noise * (2.0 * uniform(source, 2 * tick) - 1.0))
    turned = seconds * (1.0 + body.noise * (2.0 * uniform(source, 2 * tick + 1) - 1.0))
    heading, turn = poses[2][robot], speeds[2][robot] * turned
    cos, sin = cos_sin(wrapped(heading + turn / 2))
    dx, dy = rotate(speeds[0][robot] * driven, speeds[1][robot] * driven, cos, sin)
    poses[0][robot] += dx
    poses[1][robot] += dy
    poses[2][robot] = wrapped(heading + turn)
