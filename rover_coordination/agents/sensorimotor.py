"""The sensors and motors of some rovers, as their faults leave them."""

import math
from typing import Any, NamedTuple, Self

from rover_coordination.faults import ABSENT, DROPPED
from rover_coordination.settings.groups import FaultSettings, WorldSettings
from rover_coordination.sim.health import Health, assess
from rover_coordination.sim.impairment import impair_readings, impaired_move, impaired_output
from rover_coordination.sim.maths import clip
from rover_coordination.sim.points import Points, hide_gone
from rover_coordination.sim.sensing import SENSORS, Ranges, sense
from rover_coordination.sim.streams import Key, trial_key
from rover_coordination.simd import Floats, Ints, blocks, floats, kernel, numbers, where


class RoverGroup(NamedTuple):
    """The rovers that one learner object serves: all of them offline, one in a node."""

    size: int
    numbers: Ints
    key: Key
    poses: Floats  # (3, size): x, y and heading at this step; x is NaN for a robot that is out of touch

    @classmethod
    def create(cls, scenario: WorldSettings, trial: int, rovers: range) -> Self:
        size, key = len(rovers), trial_key(scenario.seed, trial)
        return cls(size, numbers(size, rovers.start), key, floats(3, size))


class View(NamedTuple):
    """What rovers are told before a step: about the whole team, or about one group of it."""

    rovers: Points
    pois: Points
    faults: Ints
    evaluations: Floats  # of the step before


class PaperSensors(NamedTuple):
    ranges: Ranges

    @classmethod
    def create(cls, scenario: WorldSettings, group_size: int) -> Self:
        return cls(Ranges.create(scenario.min_distance, scenario.sensor_range))

    @kernel
    def read(
        self,
        sensors: Floats,
        poses: Points,
        health: Health,
        rovers: Points,
        flags: Ints,
        pois: Points,
        step: int,
    ) -> None:
        """Fill `sensors`. `poses` and `health` are the group's; `rovers` and `flags` everyone's."""
        sense(sensors, poses, rovers, pois, self.ranges)
        impair_readings(sensors, health, step)


class Sensorimotor(NamedTuple):
    group: RoverGroup
    senses: Any  # like `PaperSensors`
    health: Health  # of the group,
    team_health: Health  # and of every rover
    max_move: float
    controller_noise: float
    sensors: Floats  # (8, group)
    outputs: Floats  # (2, group), from 0 to 1
    moves: Floats  # (2, group): ahead and to the left, in world units

    @classmethod
    def create(cls, scenario: FaultSettings, group: RoverGroup, senses: Any) -> Self:
        own = Health.create(scenario, group.key, group.numbers)
        team = Health.create(scenario, group.key, numbers(scenario.rovers))
        arrays = floats(SENSORS, group.size), floats(2, group.size), floats(2, group.size)
        return cls(group, senses, own, team, scenario.max_move, scenario.controller_noise, *arrays)

    @kernel
    def sense(self, own: View, view: View, step: int) -> None:
        """Call it once per step, since sensors may remember."""
        flags, poses = self.team_health.flags, self.group.poses
        assess(self.health, own.faults, step)
        assess(self.team_health, view.faults, step)
        hide_gone(view.rovers, flags)
        view.pois.walls.survey(view.rovers, view.pois)
        for rover in blocks(self.group.size):
            placed = (own.faults[rover] & (ABSENT | DROPPED)) == 0
            poses[0][rover] = where(placed, own.rovers.x[rover], math.nan)
            poses[1][rover], poses[2][rover] = own.rovers.y[rover], own.rovers.heading[rover]
        self.senses.read(self.sensors, own.rovers, self.health, view.rovers, flags, view.pois, step)

    @kernel
    def command(self, step: int) -> None:
        """Section 3.3's mapping from outputs to a move, through the faults that `sense` found."""
        health, moves = self.health, self.moves
        for rover in blocks(self.group.size):
            for axis in range(2):
                output = clip(self.outputs[axis][rover], 0.0, 1.0)
                output = impaired_output(output, axis, self.controller_noise, health, rover, step)
                moves[axis][rover] = 2.0 * self.max_move * (output - 0.5)
            ahead, left = impaired_move(moves[0][rover], moves[1][rover], health, rover)
            moves[0][rover], moves[1][rover] = ahead, left
