"""What stands on the floor, and how far the robots are from it."""

import cmath
import math

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.settings.maps import Map
from rover_coordination.settings.obstacles import Obstacle
from rover_coordination.settings.rooms import walls_of

HEIGHT = 0.5  # metres, of walls and obstacles
MOST_BOXES = 20_000


def solids(scenario: LiveSettings) -> list[Obstacle]:
    """The fence is none: it is a line on the floor, as in a lab."""
    return [*scenario.obstacles, *(wall_boxes(scenario.map) if scenario.map else ())]


def wall_boxes(source: Map) -> list[Obstacle]:
    """Boxes that cover the blocked cells. Each is a run along a row, and the same run in later rows."""
    walls, boxes, begun = walls_of(source), [], dict[tuple[int, int], int]()
    heading = math.degrees(cmath.phase(walls.cell))
    for row, blocked in enumerate(np.pad(~walls.free, ((0, 1), (1, 1)))):
        edges = np.flatnonzero(np.diff(blocked)).tolist()
        runs = {run: begun.pop(run, row) for run in zip(edges[::2], edges[1::2], strict=True)}
        for (left, right), bottom in begun.items():
            centre = walls.to_metres(complex(left + right, bottom + row) / 2)
            size = (right - left) * source.resolution, (row - bottom) * source.resolution
            boxes.append(Obstacle(centre.real, centre.imag, size, heading))
        begun = runs
        if len(boxes) > MOST_BOXES:
            raise InputError(
                f"the walls of {source} make over {MOST_BOXES:,} boxes, which is too many to "
                "simulate; crop the map, or clean its specks off"
            )
    return boxes


def check_starts(scenario: LiveSettings) -> None:
    gaps = Gaps(scenario).to_solids(start_places(scenario))
    for robot, gap in zip(scenario.team, gaps, strict=True):
        if gap < 0:
            raise InputError(f"{robot.namespace} starts {-gap:.3f} m inside an obstacle or a wall")


def start_places(scenario: LiveSettings) -> np.ndarray:
    return np.array([complex(*(robot.start or ())[:2]) for robot in scenario.team])


class Gaps:
    """Metres from each robot's rim, which are negative for an overlap."""

    def __init__(self, scenario: LiveSettings) -> None:
        self._floor, things = scenario.floor, solids(scenario)
        self._radii = np.array([scenario.profile(n).radius for n in range(scenario.rovers)])
        self._centres = np.array([complex(each.x, each.y) for each in things])
        self._turns = np.exp(-1j * np.radians([each.heading for each in things]))
        self._halves = np.array([complex(*each.size) / 2 for each in things])
        self._rounding = np.array([each.radius for each in things])
        self._pairs = np.triu_indices(scenario.rovers, 1)

    def between_robots(self, places: np.ndarray) -> np.ndarray:
        """For each pair."""
        (one, other), radii = self._pairs, self._radii
        return np.asarray(abs(places[one] - places[other]) - radii[one] - radii[other])

    def to_solids(self, places: np.ndarray) -> np.ndarray:
        """To the nearest."""
        local, halves = (places[:, None] - self._centres) * self._turns, self._halves
        beyond = (abs(local.real) - halves.real).clip(0), (abs(local.imag) - halves.imag).clip(0)
        nearest = (np.hypot(*beyond) - self._rounding).min(axis=1, initial=np.inf)
        return np.asarray(nearest - self._radii)

    def to_fence(self, places: np.ndarray) -> np.ndarray:
        (left, bottom, right, top), x, y = self._floor, places.real, places.imag
        return np.asarray(np.min([x - left, right - x, y - bottom, top - y], axis=0) - self._radii)
