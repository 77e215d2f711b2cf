"""A sweep's figures."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rover_coordination.results.result import Array
from rover_coordination.studies.charts import COLOURS, band_about, chart, save
from rover_coordination.studies.statistics import Estimate

MOST_LABELS, MOST_WINDOWS = 21, 1000


def draw(path: Path, axes: dict[str, list[str]], finals: list[Estimate]) -> None:
    """The first axis across, and a line for each combination of the rest."""
    (name, values), *others = axes.items()
    figure, plot = chart("", name, "final G per window (95% interval)")
    series = list(itertools.product(*([f"{n}={v}" for v in own] for n, own in others)))
    table = np.reshape(finals, (len(values), len(series), 3))
    try:
        x, line, spread = np.array(values, float), "-", 0.0
    except ValueError:
        x, line, spread = np.arange(len(values), dtype=float), "", 0.4 / len(series)
        plot.set_xticks(x, values, parse_math=False)
        plot.set_xlim(-0.5, len(values) - 0.5)
    order = np.argsort(x)
    for number, label in enumerate(series):
        mean, low, _ = table[order, number].T
        turn, colour = divmod(number, len(COLOURS))
        shifted = x[order] + spread * (number - (len(series) - 1) / 2)
        style = {"color": COLOURS[colour], "marker": "os^"[turn % 3], "linestyle": line}
        errors = np.nan_to_num(mean - low)
        plot.errorbar(shifted, mean, errors, capsize=3, label=", ".join(label), **style)
    if line and x.min() > 0 and x.max() >= 30 * x.min():
        plot.set_xscale("log")
    if others and len(series) <= MOST_LABELS:
        _add_legend(figure)
    save(figure, path)


def draw_curves(path: Path, curves: dict[str, tuple[Any, Array, Array]]) -> None:
    """Each is its steps, its means and the half widths of its band. Only the first few are drawn."""
    title = f"The first {MOST_LABELS} of {len(curves):,} points" * (len(curves) > MOST_LABELS)
    figure, plot = chart(title, "step", "G per window (95% band)")
    for number, (label, curve) in enumerate(itertools.islice(curves.items(), MOST_LABELS)):
        turn, colour = divmod(number, len(COLOURS))
        shown = (each[:: -max(1, len(each) // MOST_WINDOWS)] for each in curve)
        band_about(
            plot, *shown, label=label, color=COLOURS[colour], linestyle=("-", "--", ":")[turn]
        )
    _add_legend(figure)
    save(figure, path)


def _add_legend(figure: Figure) -> None:
    for text in figure.legend(loc="outside right upper", fontsize="small").get_texts():
        text.set_parse_math(False)
