"""The engine's sensing and scoring, for one state given as ordinary arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rover_coordination.errors import InputError
from rover_coordination.settings.scenario import SETTINGS, Scenario
from rover_coordination.sim import coupling as coupled
from rover_coordination.sim import scoring, sensing
from rover_coordination.sim.difference_sensing import DifferenceSensors
from rover_coordination.sim.evaluation import DIFFERENCE, assign
from rover_coordination.sim.health import Health
from rover_coordination.sim.observers import Scores
from rover_coordination.sim.points import Points, refile
from rover_coordination.sim.sensing import SENSORS, Ranges
from rover_coordination.sim.streams import trial_key
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Floats, entry, floats, numbers

LARGEST = 1e9


@entry
def sense_all(sensors: Floats, rovers: Points, pois: Points, ranges: Ranges) -> None:
    pois.walls.survey(rovers, pois)
    sensing.sense(sensors, rovers, rovers, pois, ranges)


@entry
def sense_differences(
    senses: DifferenceSensors, sensors: Floats, health: Health, rovers: Points, pois: Points
) -> None:
    senses.read(sensors, rovers, health, rovers, health.flags, pois, 0)


@entry
def score_all(scores: Scores, rovers: Points, pois: Points, ranges: Ranges) -> None:
    scoring.score(scores, rovers, pois, ranges)


score_coupled = entry(coupled.score)


@entry
def evaluate_world(world: World, evaluation: Any, step: int) -> None:
    refile(world.pois)
    assign(evaluation, world, step)


def sense(
    rovers: ArrayLike,
    headings: ArrayLike,
    pois: ArrayLike,
    values: ArrayLike,
    *,
    min_distance: float = 5.0,
    sensor_range: float = math.inf,
    sensors: str = "paper",
    max_move: float = 3.0,
    world_size: float = 75.0,
) -> Doubles:
    """Eqs. 6 and 7, as (n, 8): POI sensors front, left, back, right, then rover sensors likewise.

    `rovers` is (n, 2), `headings` (n,) in radians, `pois` (m, 2) and `values` (m,).
    With `sensors="difference"` they are need and then unmet, as at a trial's first step. Only those
    depend on `max_move` and `world_size`.
    """
    team = _points("rovers", rovers)
    angles = _checked("headings", headings, (team.size,))
    team.heading[: team.size] = angles - 2 * np.pi * np.rint(angles / (2 * np.pi))
    readings, places = floats(SENSORS, team.size), _pois(pois, values)
    ranges = _ranges(min_distance, sensor_range)
    if _setting("sensors", sensors) != "difference":
        sense_all(readings, team, places, ranges)
    elif team.size and places.value[: places.size].any():
        lengths = dict(min_distance=min_distance, sensor_range=sensor_range, max_move=max_move)
        scenario = Scenario(rovers=team.size, pois=places.size, world_size=world_size, **lengths)
        unit = float(abs(places.value[: places.size]).mean()) / ranges.near
        senses = DifferenceSensors.create(scenario, team.size)._replace(unit=unit)
        health = Health.create(scenario, trial_key(0, 0), numbers(team.size))
        sense_differences(senses, readings, health, team, places)
    return readings[:, : team.size].T.astype(float)


def evaluate(
    rovers: ArrayLike,
    pois: ArrayLike,
    values: ArrayLike,
    *,
    min_distance: float = 5.0,
    sensor_range: float = math.inf,
    observation_range: float = math.inf,
    coupling: int = 1,
) -> tuple[float, Doubles]:
    """One step's G (Eq. 5) and each rover's D (Eq. 3). The keywords are the settings so named."""
    team, places = _points("rovers", rovers), _pois(pois, values)
    scores = Scores.create(max(team.size, 1), places.size)
    ranges = _ranges(min_distance, sensor_range, observation_range)
    if (coupling := _setting("coupling", coupling)) == 1:
        score_all(scores, team, places, ranges)
    else:
        sizes = team.size, places.size
        evaluation = coupled.CoupledEvaluation.create(*sizes, ranges, coupling, DIFFERENCE, 0.0)
        score_coupled(evaluation, scores, team, places)
    return float(scores.team[0]), scores.difference[: team.size].astype(float)


def _checked(name: str, given: Any, shape: tuple[int, ...]) -> Doubles:
    """`given` as finite numbers of this shape, where -1 is any length."""
    try:
        array = np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    if shape[0] == -1 and array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[1:] != shape[1:] or not array.ndim or shape[0] not in (-1, len(array)):
        raise InputError(
            f"{name} must have shape {str(shape).replace('-1', 'n')}, not {array.shape}"
        )
    if not (abs(array) <= LARGEST).all():
        raise InputError(f"{name} must be finite, and at most {LARGEST:g} in size")
    return array


def _points(name: str, given: ArrayLike) -> Points:
    positions = _checked(name, given, (-1, 2))
    points = Points.create(len(positions))
    points.x[: points.size], points.y[: points.size] = positions.T
    return points


def _pois(positions: ArrayLike, values: ArrayLike) -> Points:
    pois = _points("pois", positions)
    pois.value[: pois.size] = _checked("values", values, (pois.size,))
    return pois


def _setting(name: str, value: Any) -> Any:
    return SETTINGS[name].metadata["kind"].parse(name, value)


def _ranges(
    min_distance: float, sensor_range: float, observation_range: float = math.inf
) -> Ranges:
    reach = min(
        _setting("sensor_range", sensor_range), _setting("observation_range", observation_range)
    )
    return Ranges.create(_setting("min_distance", min_distance), reach)
