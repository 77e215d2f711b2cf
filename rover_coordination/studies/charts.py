"""What the studies' figures share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rover_coordination.results.files import replacing
from rover_coordination.results.output import Output
from rover_coordination.results.result import Array
from rover_coordination.studies.statistics import half_width

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
CREATOR = "rover_coordination"
_FORMAT = ContextVar("format", default="png")


@contextmanager
def open_study(
    out: Path | None, overwrite: bool, files: Sequence[str], figures: str
) -> Iterator[Output]:
    """A folder in which `save` writes each PNG among `files` in the format `figures` too."""

    def drawn_as(kind: str) -> list[str]:
        return [f"{name[:-3]}{kind}" for name in files if name.endswith(".png")]

    stale = [
        name
        for name in (*drawn_as("svg"), *drawn_as("pdf"))
        if out and (out / name).is_file() and CREATOR.encode() in (out / name).read_bytes()
    ]
    outer = _FORMAT.set(figures)
    try:
        with Output(out, overwrite, [*files, *drawn_as(figures)], stale) as output:
            yield output
    finally:
        _FORMAT.reset(outer)


def chart(title: str, x_label: str, y_label: str) -> tuple[Figure, Any]:
    figure = Figure((7.5, 4.4), 110, layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def band(axes: Any, x: Any, samples: Array, **style: Any) -> None:
    """The mean over the first axis, in its 95% interval."""
    band_about(axes, x, samples.mean(axis=0), half_width(samples), **style)


def band_about(axes: Any, x: Any, mean: Array, half: Array, **style: Any) -> None:
    half = np.nan_to_num(half)
    (line,) = axes.plot(x, mean, **style)
    axes.fill_between(x, mean - half, mean + half, color=line.get_color(), alpha=0.18, linewidth=0)


def mark(axes: Any, x: float, label: str) -> None:
    axes.axvline(x, color="0.3", linestyle=":")
    axes.annotate(label, (x, 1), (4, -12), ("data", "axes fraction"), "offset points", color="0.3")


def save(figure: Figure, path: Path) -> None:
    for kind in {"png", _FORMAT.get()}:
        with replacing(path.with_suffix(f".{kind}")) as file:
            figure.savefig(file, format=kind, metadata={"Creator": CREATOR})
