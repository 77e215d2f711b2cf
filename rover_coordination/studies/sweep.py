"""`rovers sweep`: a grid of offline runs that survives being interrupted."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml

from rover_coordination.errors import InputError
from rover_coordination.progress import Progress
from rover_coordination.results.files import (
    read_arrays,
    write_arrays,
    write_bytes,
    write_text,
)
from rover_coordination.results.result import COLUMNS, final
from rover_coordination.settings.files import parse_yaml, read_yaml
from rover_coordination.settings.groups import STORED
from rover_coordination.settings.scenario import FORMAT, SETTINGS, default_text
from rover_coordination.settings.stored import FORMAT_1
from rover_coordination.studies import sweep_result
from rover_coordination.studies.charts import open_study
from rover_coordination.studies.grid import Axes, GridPoint, Piece, labelled_axes, points
from rover_coordination.studies.provenance import imports_of
from rover_coordination.studies.statistics import half_width_of
from rover_coordination.studies.sweep_result import MEASURES, Measured, SweepResult
from rover_coordination.studies.workers import here, on_cluster
from rover_coordination.training.threads import cores

FILES = ("sweep.yaml", *sweep_result.FILES)


def sweep(over: Mapping[str, Any], cluster: str | None = None, **settings: Any) -> SweepResult:
    """Run a grid of offline runs: `sweep({"evaluation": ["G", "D"]}, trials=100)`.

    A folder is written only if `out` is set. The same sweep into the same `out` resumes.
    """
    if settings.get("out"):
        return sweep_into_folder(over, settings, cluster)
    with TemporaryDirectory() as folder:
        return sweep_into_folder(over, settings | {"out": folder}, cluster, kept=False)


def sweep_into_folder(
    over: Mapping[str, Any], settings: dict[str, Any], cluster: str | None = None, kept: bool = True
) -> SweepResult:
    axes = labelled_axes(over)
    grid = points(axes, settings)
    if "sensors" not in {*axes, *settings} and _kept_to_the_papers_sensors(grid):
        grid = points(axes, settings | FORMAT_1)
    plugins = {plugin for point in grid for plugin in point.scenario.plugins.values()}
    imports, first = imports_of(plugins), grid[0].scenario
    record = _record(axes, grid, imports)
    overwrite = first.overwrite or _resumes(first.out, record, grid)
    with open_study(first.out, overwrite, FILES, first.figures) as output:
        with output.saving() as draft:
            write_text(draft / "sweep.yaml", yaml.safe_dump(record, sort_keys=False))
            for plugin in plugins:
                write_bytes(draft / f"{plugin.path.stem}_{plugin.digest}.py", plugin.source)
        _run(output.path, grid, cluster, imports, kept)
        measured = [_measure(output.path / "pieces", point, imports) for point in grid]
        result = SweepResult(record["over"], measured, output.path if kept else None)
        if kept:
            with output.finishing() as draft:
                sweep_result.write(draft, result)
    return result


def _run(
    folder: Path, grid: list[GridPoint], cluster: str | None, imports: dict[str, str], kept: bool
) -> None:
    store, first = folder / "pieces", grid[0].scenario
    store.mkdir(exist_ok=True)
    distinct = {(point.digest(), point.scenario.trials): point for point in grid}.values()

    def pieces() -> Iterator[Piece]:
        """There may be millions, so they are never all in memory."""
        return (piece for point in distinct for piece in point.pieces(imports))

    missing = [0 if _is_done(store, piece) else len(piece.trials) for piece in pieces()]
    waiting, total = compress(pieces(), missing), sum(point.scenario.trials for point in distinct)
    done = total - sum(missing)
    if kept:
        resume = f"To resume later, add out:={folder}"
        print(f"{done:,} of {total:,} trials are done. {resume}", file=sys.stderr)
    threads, progress = first.threads or cores(), Progress(total, "trials")
    work = on_cluster(waiting, cluster, imports) if cluster else here(waiting, threads)
    try:
        with closing(progress), closing(work):
            for piece, scores in work:
                write_arrays(store / f"{piece.key}.npz", scores=scores)
                done += len(piece.trials)
                progress.show(done)
    except KeyboardInterrupt:
        if kept:
            print(f"\nStopped with {done:,} of {total:,} trials saved in {folder}", file=sys.stderr)
        raise


def _record(axes: Axes, grid: list[GridPoint], imports: dict[str, str]) -> dict[str, Any]:
    fixed = {n: v for n, v in grid[0].scenario.as_plain(*STORED).items() if n not in axes}
    inputs = hashlib.sha256("".join(point.digest() for point in grid).encode()).hexdigest()[:16]
    return {
        "format": FORMAT,
        "over": {name: list(labels) for name, labels in axes.items()},
        "first_point": fixed,
        "inputs": inputs,
        "imports": imports,
    }


def _kept_to_the_papers_sensors(grid: list[GridPoint]) -> bool:
    """Whether `out` has a sweep that did, as all of format 1 do. `sensors: auto` then does too."""
    out, overwrite = grid[0].scenario.out, grid[0].scenario.overwrite
    if out and not overwrite and not any(point.scenario.sensors for point in grid):
        with suppress(InputError, LookupError, TypeError):
            return bool(
                (FORMAT_1 | read_yaml(out / "sweep.yaml")["first_point"])["sensors"] == "paper"
            )
    return False


def _resumes(out: Path | None, record: dict[str, Any], grid: list[GridPoint]) -> bool:
    """Whether `out` has a sweep that is unfinished, or the same with as many trials or fewer."""
    if not (out and (out / "sweep.yaml").exists()):
        return False
    if (out / "trials.csv").exists():
        swept = [value for values in record["over"].values() for value in values]
        files = any(each.scenario.plugins or each.scenario.policy for each in grid)
        _check_same(out / "sweep.yaml", record, files or any(map(os.path.exists, swept)))
    return True


def _read(name: str, settings: dict[str, Any]) -> Any:
    """An earlier version may have spelt a value otherwise, or not had the setting."""
    value = settings.get(name, default_text(name))
    return value if ".py:" in str(value) else SETTINGS[name].metadata["kind"].parse(name, value)


def _check_same(path: Path, record: dict[str, Any], names_files: bool) -> None:
    before, now = read_yaml(path), parse_yaml(yaml.safe_dump(record), path)
    try:
        was, wanted = FORMAT_1 | before["first_point"], now["first_point"]
        changed = ["--over"] if before["over"] != now["over"] else []
        if int(was["trials"]) > int(wanted["trials"]):
            changed.append("trials")
        if before["inputs"] != now["inputs"] and not changed:
            changed = [n for n in wanted if n != "trials" and _read(n, was) != _read(n, wanted)]
            changed = changed or ["a file that it names"] * names_files
        imported = before.get("imports", now["imports"])
        changed += [f"the module {n}" for n, v in now["imports"].items() if imported.get(n) != v]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path} is damaged; overwrite:=true keeps the finished trials") from None
    if changed:
        raise InputError(
            f"{path.parent} already holds results of a sweep that differs in {', '.join(changed)}; "
            "choose another out, or add overwrite:=true"
        )


def _is_done(store: Path, piece: Piece) -> bool:
    """A missing or damaged piece is simply run again.

    So is a user's code when its finished sweep is overwritten, since it may read any file.
    """
    path, table, scenario = store / f"{piece.key}.npz", store.parent / "trials.csv", piece.scenario
    try:
        shape = read_arrays(path, "scores")["scores"].shape
    except InputError:
        return False
    afresh = scenario.overwrite and scenario.plugins and table.exists()
    outdated = afresh and path.stat().st_mtime <= table.stat().st_mtime
    return shape == (len(piece.trials), scenario.windows, len(COLUMNS)) and not outdated


def _measure(store: Path, point: GridPoint, imports: dict[str, str]) -> Measured:
    """A point's scores may be too many to hold at once."""
    trials = point.scenario.trials
    rows, sums = np.zeros((trials, len(MEASURES))), np.zeros((2, point.scenario.windows))
    for piece in point.pieces(imports):
        team, *others = read_arrays(store / f"{piece.key}.npz")["scores"].transpose(2, 0, 1)
        rows[piece.trials] = np.column_stack([final(team), team.mean(axis=1), *map(final, others)])
        sums += team.sum(axis=0), (team**2).sum(axis=0)
    mean, mean_square = sums / trials
    half_width = half_width_of(np.maximum(mean_square - mean**2, 0), trials)
    return Measured(point.labels, point.scenario, rows, mean, half_width)
