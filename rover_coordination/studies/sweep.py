"""`rovers sweep`: a grid of offline runs that survives being interrupted."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rover_coordination.errors import InputError
from rover_coordination.offline.runner import cores
from rover_coordination.progress import Progress
from rover_coordination.results.files import read_arrays, write_arrays, write_table, write_text
from rover_coordination.results.folder import RESULTS, claim
from rover_coordination.results.result import Array, final
from rover_coordination.settings.scenario import FORMAT, STORED
from rover_coordination.studies import sweep_figure
from rover_coordination.studies.claims import table
from rover_coordination.studies.grid import Piece, Point, points
from rover_coordination.studies.statistics import estimate
from rover_coordination.studies.workers import on_cluster, on_threads

MEASURES = ("final_G", "mean_G", "final_D_healthy", "final_D_faulty")


def sweep(
    axes: dict[str, list[str]], settings: dict[str, Any], cluster: str | None = None
) -> tuple[Path, str]:
    """Returns the folder, and the summary as a table. The same sweep into the same `out` resumes."""
    grid = points(axes, settings)
    pieces = [list(point.pieces()) for point in grid]
    folder = _open(axes, grid)
    store = folder / "pieces"
    store.mkdir(exist_ok=True)
    distinct = {piece.key: piece for own in pieces for piece in own}
    waiting = [piece for piece in distinct.values() if _stored(store, piece) is None]
    total = sum(len(piece.trials) for piece in distinct.values())
    done = total - sum(len(piece.trials) for piece in waiting)
    print(
        f"{done:,} of {total:,} trials are done. To resume later, add out:={folder}",
        file=sys.stderr,
    )
    threads, progress = grid[0].scenario.threads or cores(), Progress(total, "trials")
    work = on_cluster(waiting, cluster) if cluster else on_threads(waiting, threads)
    with closing(progress), closing(work):
        for piece, scores in work:
            write_arrays(store / f"{piece.key}.npz", scores=scores)
            done += len(piece.trials)
            progress.show(done)
    return folder, _summarise(folder, axes, grid, [_measures(store, own) for own in pieces])


def _open(axes: dict[str, list[str]], grid: list[Point]) -> Path:
    first = grid[0].scenario
    fixed = {n: v for n, v in first.as_plain(*STORED).items() if n not in axes}
    record = yaml.safe_dump({"format": FORMAT, "over": axes, "first_point": fixed}, sort_keys=False)
    saved = first.out and first.out / "sweep.yaml"
    resuming = bool(saved and saved.exists() and saved.read_bytes() == record.encode())
    folder = claim(first.out, first.overwrite or resuming, ("sweep.yaml", "trials.csv", *RESULTS))
    write_text(folder / "sweep.yaml", record)
    return folder


def _stored(store: Path, piece: Piece) -> Array | None:
    """A missing or damaged piece is simply run again."""
    try:
        return np.asarray(read_arrays(store / f"{piece.key}.npz", "scores")["scores"])
    except InputError:
        return None


def _measures(store: Path, pieces: list[Piece]) -> Array:
    """(trials, measures) of one point."""
    rows = []
    for piece in pieces:
        team, healthy, faulty = read_arrays(store / f"{piece.key}.npz")["scores"].transpose(2, 0, 1)
        rows.append(
            np.column_stack([final(team), team.mean(axis=1), final(healthy), final(faulty)])
        )
    return np.concatenate(rows)


def _summarise(
    folder: Path, axes: dict[str, list[str]], grid: list[Point], measures: list[Array]
) -> str:
    labels = [tuple(point.labels.values()) for point in grid]
    trials = (
        (*label, trial, *row)
        for label, own in zip(labels, measures, strict=True)
        for trial, row in enumerate(own.tolist())
    )
    write_table(folder / "trials.csv", (*axes, "trial", *MEASURES), trials)
    finals = [estimate(own[:, 0]) for own in measures]
    rows = [
        (*label, len(own), *value, *own[:, 1:].mean(axis=0), point.scenario.bound)
        for label, own, value, point in zip(labels, measures, finals, grid, strict=True)
    ]
    columns = (*axes, "trials", "final_G", "ci95_low", "ci95_high", *MEASURES[1:], "bound")
    write_table(folder / "summary.csv", columns, rows)
    sweep_figure.draw(folder / "sweep.png", axes, finals)
    shown = [(*label, value) for label, value in zip(labels, finals, strict=True)]
    return table((*axes, "final G [95% interval]"), shown)
