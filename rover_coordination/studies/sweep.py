"""`rovers sweep`: a grid of offline runs that survives being interrupted."""

import hashlib
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rover_coordination.errors import InputError
from rover_coordination.offline.runner import cores
from rover_coordination.progress import Progress
from rover_coordination.results.files import (
    read_arrays,
    replacing,
    write_arrays,
    write_table,
    write_text,
)
from rover_coordination.results.folder import claim
from rover_coordination.results.result import Array, final
from rover_coordination.settings.files import parse_yaml, read_yaml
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
    try:
        with closing(progress), closing(work):
            for piece, scores in work:
                write_arrays(store / f"{piece.key}.npz", scores=scores)
                done += len(piece.trials)
                progress.show(done)
    except KeyboardInterrupt:
        print(f"\nStopped with {done:,} of {total:,} trials saved in {folder}", file=sys.stderr)
        raise
    measures, curves = zip(*(_measure(store, own) for own in pieces), strict=True)
    _write_curves(folder, axes, grid, curves)
    return folder, _summarise(folder, axes, grid, measures)


def _open(axes: dict[str, list[str]], grid: list[Point]) -> Path:
    """Make the folder, or accept one of the same sweep with as many trials or fewer."""
    first = grid[0].scenario
    fixed = {n: v for n, v in first.as_plain(*STORED).items() if n not in axes}
    inputs = hashlib.sha256("".join(point.digest() for point in grid).encode()).hexdigest()[:16]
    record = {"format": FORMAT, "over": axes, "first_point": fixed, "inputs": inputs}
    resuming = bool(first.out and (first.out / "sweep.yaml").exists() and not first.overwrite)
    if first.out and resuming and (first.out / "trials.csv").exists():  # pieces are never replaced
        _check_same(first.out / "sweep.yaml", record)
    folder = claim(first.out, first.overwrite or resuming)
    write_text(folder / "sweep.yaml", yaml.safe_dump(record, sort_keys=False))
    for plugin in {plugin for point in grid for plugin in point.scenario.plugins.values()}:
        with replacing(folder / f"{plugin.path.stem}_{plugin.digest}.py") as file:
            file.write(plugin.source)
    return folder


def _check_same(path: Path, record: dict[str, Any]) -> None:
    before, now = read_yaml(path), parse_yaml(yaml.safe_dump(record), path)
    try:
        was, wanted = before["first_point"], now["first_point"]
        changed = ["--over"] if before["over"] != now["over"] else []
        if int(was["trials"]) > int(wanted["trials"]):
            changed.append("trials")
        if before["inputs"] != now["inputs"] and not changed:
            changed = [
                name for name in wanted if name != "trials" and was.get(name) != wanted[name]
            ]
            changed = changed or ["a file that it names"]
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{path} is damaged; overwrite:=true keeps the finished trials") from None
    if changed:
        raise InputError(
            f"{path.parent} already holds results of a sweep that differs in {', '.join(changed)}; "
            "choose another out, or add overwrite:=true"
        )


def _stored(store: Path, piece: Piece) -> Array | None:
    """A missing or damaged piece is simply run again."""
    try:
        return np.asarray(read_arrays(store / f"{piece.key}.npz", "scores")["scores"])
    except InputError:
        return None


def _measure(store: Path, pieces: list[Piece]) -> tuple[Array, Array]:
    """Of one point: (trials, measures), and the mean G of each window."""
    rows, total = [], np.zeros(pieces[0].scenario.windows)
    for piece in pieces:
        team, healthy, faulty = read_arrays(store / f"{piece.key}.npz")["scores"].transpose(2, 0, 1)
        rows.append(
            np.column_stack([final(team), team.mean(axis=1), final(healthy), final(faulty)])
        )
        total += team.sum(axis=0)
    return np.concatenate(rows), total / pieces[0].scenario.trials


def _write_curves(
    folder: Path, axes: dict[str, list[str]], grid: list[Point], curves: Sequence[Array]
) -> None:
    rows = (
        (*point.labels.values(), window * point.scenario.window, score)
        for point, curve in zip(grid, curves, strict=True)
        for window, score in enumerate(curve.tolist(), 1)
    )
    write_table(folder / "curves.csv", (*axes, "step", "G"), rows)


def _summarise(
    folder: Path, axes: dict[str, list[str]], grid: list[Point], measures: Sequence[Array]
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
