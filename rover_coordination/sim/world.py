"""The state of the world, where it starts, and how its POIs come and go."""

import math
from typing import NamedTuple

import numpy as np

from rover_coordination.settings.places import Place
from rover_coordination.settings.poi_events import poi_changes
from rover_coordination.settings.rules import check_resolution, grid_cell
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.health import Health
from rover_coordination.sim.observers import Scores
from rover_coordination.sim.plan import check_place, put_on_floor
from rover_coordination.sim.points import Grid, Points, refile
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.streams import Key, Purpose, stream, trial_key, uniform
from rover_coordination.sim.walls import create_walls
from rover_coordination.simd import (
    Floats,
    Ints,
    blocks,
    entry,
    floats,
    ints,
    kernel,
    numbers,
    where,
)


class World(NamedTuple):
    key: Key
    width: float
    height: float
    window: int
    sensing: Ranges
    scoring: Ranges
    poi_values: tuple[float, float]
    poi_turnover: float
    own_pois: int  # the scenario's. Later numbers are for added POIs, and a value of 0 is no POI.
    numbers: Ints  # 0, 1, 2, ... for as many rovers or POIs as there are
    rovers: Points
    pois: Points
    faults: Ints  # per rover: the flags of `rover_coordination.faults`
    health: Health  # what those come to, at the step last scored
    scores: Scores
    evaluations: Floats  # per rover: what it learns from, for the last step

    def tables(self) -> tuple[Floats, Floats]:
        """A row of x, y and heading per rover, and one of x, y and value per POI."""
        rovers, pois = self.rovers, self.pois
        team = np.column_stack([rovers.x, rovers.y, rovers.heading])[: rovers.size]
        return team, np.column_stack([pois.x, pois.y, pois.value])[: pois.size]


def create_world(scenario: Scenario, trial: int) -> World:
    check_resolution(scenario)
    for x, y, _ in (
        *scenario.places,
        *(place for _, place in poi_changes(scenario.events) if place),
    ):
        check_place(scenario, x, y)
    width, height = scenario.size
    reach = max(scenario.sensor_range, scenario.communication_range, scenario.gossip_range)
    grid = Grid.covering(width, height, reach, scenario.rovers)
    key, walls = trial_key(scenario.seed, trial), create_walls(scenario)
    world = World(
        key=key,
        width=width,
        height=height,
        window=scenario.window,
        sensing=Ranges.create(scenario.min_distance, scenario.sensor_range),
        scoring=Ranges.create(scenario.min_distance, scenario.scoring_range),
        poi_values=(scenario.poi_value_min, scenario.poi_value_max),
        poi_turnover=0.0 if scenario.task_entry.episodes else scenario.poi_turnover,
        own_pois=scenario.pois,
        numbers=numbers(max(scenario.rovers, scenario.poi_slots)),
        rovers=Points.create(scenario.rovers, grid),
        pois=Points.create(scenario.poi_slots, grid).behind(walls),
        faults=ints(scenario.rovers),
        health=Health.create(scenario, key, numbers(scenario.rovers)),
        scores=Scores.create(scenario.rovers, scenario.poi_slots),
        evaluations=floats(scenario.rovers),
    )
    world.pois.value[scenario.pois :] = 0
    scatter(world)
    _place(world, scenario)
    if grid.cells() > 1:
        file_everything(world)
    return world


def _place(world: World, scenario: Scenario) -> None:
    """Move what does not start at random."""
    rovers, pois, count = world.rovers, world.pois, scenario.rovers
    if scenario.team:
        x, y, degrees = np.array([robot.start for robot in scenario.team]).T
        rovers.x[:count], rovers.y[:count] = scenario.to_units(x, y)
        rovers.heading[:count] = np.radians((degrees + 180) % 360 - 180)
    elif scenario.map:
        _place_on_map(world, scenario)
    elif scenario.start == "centre":
        rovers.x[:], rovers.y[:] = world.width / 2, world.height / 2
    elif scenario.start == "grid":
        cells = [grid_cell(number, count, *scenario.size) for number in range(count)]
        rovers.x[:count], rovers.y[:count] = np.transpose(cells)
    if scenario.places:
        x, y, pois.value[: scenario.pois] = np.transpose(scenario.places)
        pois.x[: scenario.pois], pois.y[: scenario.pois] = scenario.to_units(x, y)


def _place_on_map(world: World, scenario: Scenario) -> None:
    rovers, count = world.rovers, scenario.rovers
    if scenario.start == "scattered":
        for rover in range(count):
            put_on_floor(world.pois.walls.plan, rovers, rover)
    else:
        places = np.array(scenario.room.spread(count if scenario.start == "grid" else 1))
        rovers.x[:count], rovers.y[:count] = scenario.to_units(places.real, places.imag)


def place_poi(world: World, scenario: Scenario, number: int, place: Place | None) -> None:
    """Put a POI at a place in metres, or with None remove it."""
    pois, world.scores.observed[number] = world.pois, 0
    pois.value[number] = place[2] if place else 0
    if place:
        pois.x[number], pois.y[number] = scenario.to_units(*place[:2])
    file_everything(world)


@entry
def scatter(world: World) -> None:
    rovers = world.rovers
    for rover in blocks(rovers.size):
        source = stream(world.key, Purpose.START, world.numbers[rover], 0)
        rovers.heading[rover] = math.pi * (2.0 * uniform(source, 0) - 1.0)
        rovers.x[rover] = world.width * uniform(source, 1)
        rovers.y[rover] = world.height * uniform(source, 2)
    replace_pois(world, 0, 1.0)


@entry
def file_everything(world: World) -> None:
    refile(world.rovers)
    refile(world.pois)


@kernel
def replace_pois(world: World, step: int, chance: float) -> None:
    """With the given chance, each POI vanishes and an unrelated one appears.

    One that has been added or removed stays so.
    """
    pois, (low, high) = world.pois, world.poi_values
    for poi in blocks(pois.size):
        source = stream(world.key, Purpose.POIS, world.numbers[poi], step)
        own = (world.numbers[poi] < world.own_pois) & (pois.value[poi] > 0.0)
        gone = own & (uniform(source, 0) < chance)
        world.scores.observed[poi] = where(gone, 0.0, world.scores.observed[poi])
        pois.x[poi] = where(gone, world.width * uniform(source, 1), pois.x[poi])
        pois.y[poi] = where(gone, world.height * uniform(source, 2), pois.y[poi])
        pois.value[poi] = where(gone, low + (high - low) * uniform(source, 3), pois.value[poi])
    pois.walls.settle(pois)
