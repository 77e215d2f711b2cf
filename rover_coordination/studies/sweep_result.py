"""What a sweep found, in memory and as tables and figures."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rover_coordination.results.files import write_table
from rover_coordination.results.result import Array, window_ends
from rover_coordination.settings.registry import labelled
from rover_coordination.settings.scenario import Scenario
from rover_coordination.studies import sweep_figure
from rover_coordination.studies.claims import table
from rover_coordination.studies.statistics import Estimate, estimate, paired_difference

MEASURES = ("final_G", "mean_G", "final_D_healthy", "final_D_faulty", "final_travel")
FILES = ("trials.csv", "summary.csv", "curves.csv", "sweep.png", "curves.png")
INTERVAL = ("ci95_low", "ci95_high")


class Measured(NamedTuple):
    """One point of the grid."""

    labels: dict[str, str]
    scenario: Scenario
    trials: Array  # (trials, MEASURES)
    curve: Array  # the mean G of each window,
    half_width: Array  # and that of its 95% interval

    @property
    def final_G(self) -> Array:  # noqa: N802
        return self.trials[:, 0]


@dataclass(frozen=True, repr=False)
class SweepResult:
    axes: dict[str, list[str]]
    points: list[Measured]  # with the last axis changing fastest
    folder: Path | None

    @property
    def final_G(self) -> Array:  # noqa: N802
        """With a dimension for each axis, and then one for the trials. Missing trials are NaN."""
        finals = np.full((len(self.points), max(len(p.trials) for p in self.points)), math.nan)
        for row, point in zip(finals, self.points, strict=True):
            row[: len(point.trials)] = point.final_G
        return finals.reshape(*map(len, self.axes.values()), -1)

    @cached_property
    def differences(self) -> dict[str, list[Estimate | None]]:
        """Per axis and point: final G less that at the axis's first value, paired by trial."""
        numbers = np.arange(len(self.points)).reshape([len(each) for each in self.axes.values()])
        found = {}
        for axis, name in enumerate(self.axes):
            firsts = np.broadcast_to(numbers.take([0], axis), numbers.shape).ravel()
            found[name] = [
                None
                if point is self.points[first]
                else paired_difference(point.final_G, self.points[first].final_G)
                for point, first in zip(self.points, firsts, strict=True)
            ]
        return found

    @cached_property
    def rows(self) -> list[dict[str, object]]:
        """Those of summary.csv."""
        rows = []
        for number, point in enumerate(self.points):
            *means, travel = zip(
                MEASURES[1:], point.trials[:, 1:].mean(axis=0).tolist(), strict=True
            )
            final = zip(("final_G", *INTERVAL), estimate(point.final_G), strict=True)
            cells = [*point.labels.items(), ("trials", len(point.trials)), *final, *means]
            cells += [("bound", point.scenario.bound), travel]
            for name, differences in self.differences.items():
                columns = (f"{name}_difference{end}" for end in ("", "_low", "_high"))
                cells += zip(columns, differences[number] or [math.nan] * 3, strict=True)
            rows.append(dict(cells))
        return rows

    def summary(self) -> str:
        """A table in Markdown."""
        compared = [name for name, labels in self.axes.items() if len(labels) > 1]
        rows = (
            (
                *map(labelled, point.labels.values()),
                estimate(point.final_G),
                *(self.differences[name][number] or "" for name in compared),
            )
            for number, point in enumerate(self.points)
        )
        minus = (f"minus {name}={self.axes[name][0]}" for name in compared)
        return table((*self.axes, "final G [95% interval]", *minus), rows)

    __repr__ = summary


def write(folder: Path, result: SweepResult) -> None:
    axes, points = result.axes, result.points
    trials = (
        (*point.labels.values(), trial, *row.tolist())
        for point in points
        for trial, row in enumerate(point.trials)
    )
    write_table(folder / "trials.csv", (*axes, "trial", *MEASURES), trials)
    write_table(folder / "summary.csv", result.rows[0], (row.values() for row in result.rows))
    curves = [(window_ends(point.scenario), point.curve, point.half_width) for point in points]
    windows = (
        (*point.labels.values(), step, mean, mean - half, mean + half)
        for point, curve in zip(points, curves, strict=True)
        for step, mean, half in zip(*curve, strict=True)
    )
    write_table(folder / "curves.csv", (*axes, "step", "G", *INTERVAL), windows)
    named = {name: list(map(labelled, values)) for name, values in axes.items()}
    sweep_figure.draw(folder / "sweep.png", named, [estimate(point.final_G) for point in points])
    titles = (", ".join(f"{n}={labelled(v)}" for n, v in point.labels.items()) for point in points)
    sweep_figure.draw_curves(folder / "curves.png", dict(zip(titles, curves, strict=True)))
