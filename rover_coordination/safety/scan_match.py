"""Holds a laser scan against the map: whether it fits, where it would fit best, and what is new.

A person or a box only ever shortens a beam. A robot that is not where it claims to be also has beams
that go through walls, or a scan that fits much better somewhere else.
"""

import cmath
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from rover_coordination.safety.pose import Pose
from rover_coordination.settings.maps import UNKNOWN
from rover_coordination.settings.rooms import WallGrid, nearest_of

ON_WALL = 0.12  # metres, besides a cell, within which a return counts as the wall's
FEWEST_RETURNS = 12
SEARCH, SEARCH_STEP = 1.5, 0.1  # metres
# Shares of the returns. A robot is lost if
MANY_THROUGH = 0.35  # so many went through a wall,
SOME_THROUGH, BETTER = 0.04, 0.08  # or so many did, and so many more fit elsewhere,
STRAYS, WORSE = 0.15, 0.07  # or so many fit nothing, and a place that spoils at most so many
LONG, BREAK = 1.5, 0.4  # fits a stretch of them this long in metres, with no gap this wide.
FLAT = 0.03  # metres by which a return may lie off the line between its neighbours
PRIOR = 4.0  # the weight of the claimed pose in a correction, in returns
WELL_FIXED = 4.0  # the weight of the returns in the direction that they fix least


class ScanMatcher:
    """A scan is an array of complex returns in the base's frame, in the order of their angles."""

    def __init__(self, grid: WallGrid) -> None:
        self._grid, self._size = grid, abs(grid.cell)
        self._solid = ~grid.free & (grid.cut(grid.source.occupancy) != UNKNOWN)
        self._faces = nearest_of(self._solid & ndimage.binary_dilation(grid.free))

    def _nearest_face(self, points: Any) -> Any:
        return self._grid.centres(*self._faces[:, *self._grid.index(points)])

    def _on_wall(self, points: Any) -> Any:
        return abs(points - self._nearest_face(points)) <= ON_WALL + self._size

    def unmapped(self, points: Any) -> Any:
        """Those of some points on the map that lie on its free floor."""
        return points[self._grid.free[self._grid.index(points)] & ~self._on_wall(points)]

    def misfits(self, pose: Pose, scan: Any) -> bool:
        points = pose.carry(scan)
        here = self._on_wall(points)
        strays = points[~here]
        if len(scan) < FEWEST_RETURNS or len(strays) < BETTER * len(scan):
            return False
        samples = int(min(2 * abs(scan).max() / self._size, 1000)) + 2
        beams = pose.place + np.outer(strays - pose.place, np.linspace(0, 1, samples))
        through = self._solid[self._grid.index(beams)].any(axis=1).sum() / len(scan)
        span = max(np.ptp(strays.real), np.ptp(strays.imag))
        if through >= MANY_THROUGH:
            return True
        if through < SOME_THROUGH and (len(strays) < STRAYS * len(scan) or span < LONG):
            return False
        steps = np.arange(-SEARCH, SEARCH + SEARCH_STEP / 2, SEARCH_STEP)
        shifts = np.add.outer(steps, 1j * steps).ravel()
        fits = self._on_wall(np.add.outer(shifts, points[::2])).mean(axis=1)
        if through >= SOME_THROUGH:
            return bool(fits.max() >= here[::2].mean() + BETTER)
        there = self._on_wall(points + shifts[fits.argmax()])
        return bool((here & ~there).mean() <= WORSE) and _longest(points[there & ~here]) >= LONG

    def correct(self, pose: Pose, scan: Any) -> tuple[Pose, bool]:
        """A step of point-to-line matching, and whether the walls in view fix the whole pose."""
        points = pose.carry(scan)
        before, after = np.roll(points, 1), np.roll(points, -1)
        normals = 1j * (after - before) / (abs(after - before) + 1e-9)  # towards the robot
        flat = abs(((points - before) * normals.conj()).real) < FLAT
        usable = flat & self._on_wall(points) & self._on_wall(before) & self._on_wall(after)
        points, normals = points[usable], normals[usable]
        errors = ((self._nearest_face(points) - points) * normals.conj()).real + self._size / 2
        levers = ((points - pose.place).conj() * normals).imag
        slopes = np.column_stack([normals.real, normals.imag, levers])
        weights = slopes.T @ slopes
        dx, dy, turn = np.linalg.solve(weights + PRIOR * np.eye(3), slopes.T @ errors).tolist()
        corrected = Pose(pose.x + dx, pose.y + dy, cmath.phase(cmath.rect(1, pose.heading + turn)))
        return corrected, bool(np.linalg.eigvalsh(weights)[0] >= WELL_FIXED)


def _longest(points: Any) -> float:
    """The distance between the ends of the longest unbroken stretch. It may pass the scan's seam."""
    twice = np.tile(points, 2)
    stretches = np.split(twice, np.flatnonzero(abs(np.diff(twice)) > BREAK) + 1)
    return max(float(abs(each - each[:1]).max(initial=0)) for each in stretches)


matcher_of = lru_cache(maxsize=1)(ScanMatcher)
