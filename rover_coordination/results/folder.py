"""The run folder: scenario.yaml, scores.csv, controllers.npz and trace.npz."""

import csv
import itertools
import json
import time
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from rover_coordination.errors import InputError
from rover_coordination.results.files import read_arrays, replacing, write_arrays
from rover_coordination.results.result import Array, Result, Trace
from rover_coordination.settings.scenario import FORMAT, STORED, Scenario

# A run's files, and one that marks each other kind of folder.
RESULTS = (
    *("scenario.yaml", "scores.csv", "controllers.npz", "trace.npz", "summary.png"),
    *("sweep.yaml", "report.md", "curves.csv", "team.npz", "behaviours.npz"),
)
KEPT_POLICY = "policy"
ROWS_AT_ONCE = 256  # so that a long run's scores are never all in memory as text


def claim(out: Path | None, overwrite: bool, results: tuple[str, ...] = RESULTS) -> Path:
    """Make the folder to write to, which holds none of `results` unless they may be replaced."""
    try:
        if out is None:
            return _new_folder()
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {error.filename}: {error.strerror}") from None
    if not overwrite and any((out / name).exists() for name in results):
        raise InputError(f"{out} already holds results; choose another out, or add overwrite:=true")
    return out


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", stamp if number == 1 else f"{stamp}-{number}").absolute()
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


def keep_policy(folder: Path, scenario: Scenario) -> None:
    """Copy the controllers that a run starts from, whose own folder may later change or move."""
    if scenario.policy and not scenario.ordered:
        content = (scenario.policy / "controllers.npz").read_bytes()
        (folder / KEPT_POLICY).mkdir(exist_ok=True)
        with replacing(folder / KEPT_POLICY / "controllers.npz") as file:
            file.write(content)


def write_scenario(folder: Path, scenario: Scenario, made_by: str) -> None:
    settings = scenario.as_plain(*STORED)
    if scenario.policy and not scenario.ordered:
        settings["policy"] = KEPT_POLICY
    for name, plugin in scenario.plugins.items():
        with replacing(folder / f"own_{name}.py") as file:
            file.write(plugin.source)
        settings[name] = f"own_{name}.py:{plugin.name}"
    events = settings.pop("events")
    listing = yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, width=100)
    with replacing(folder / "scenario.yaml") as file:
        file.write(f"# {made_by}\n{listing}events:{'' if events else ' []'}\n".encode())
        # JSON is YAML too, and for thousands of events it takes far less time and memory.
        file.writelines(f"- {json.dumps(event)}\n".encode() for event in events)
        # The format comes last, so that a file which is cut short has none.
        file.write(f"format: {FORMAT}\n".encode())


def _write_scores(path: Path, result: Result) -> None:
    steps = result.steps
    blocks = [slice(first, first + ROWS_AT_ONCE) for first in range(0, len(steps), ROWS_AT_ONCE)]
    with replacing(path) as file:
        file.write(b"trial,step,G,D_healthy,D_faulty\n")
        for trial, scores in enumerate(result.scores):
            for block in blocks:
                windows = zip(steps[block].tolist(), scores[block].tolist(), strict=True)
                rows = (
                    f"{trial},{step},{team:.10g},{healthy:.7g},{faulty:.7g}\n"
                    for step, (team, healthy, faulty) in windows
                )
                file.write("".join(rows).replace("nan", "").encode())


def write_result(folder: Path, result: Result, driver: str, compiled: bool) -> None:
    kernels = "compiled" if compiled else "uncompiled"
    write_scenario(folder, result.scenario, f"Run {driver}, with {kernels} kernels.")
    _write_scores(folder / "scores.csv", result)
    write_arrays(
        folder / "controllers.npz",
        learner=str(result.scenario.learner),
        compiled=compiled,
        weights=result.controllers,
    )
    write_arrays(folder / "trace.npz", **result.trace._asdict())


def read_result(folder: Path | str) -> Result:
    """Open a run folder."""
    folder = Path(folder)
    if not (folder / "scenario.yaml").is_file():
        raise InputError(f"{folder} is not a run folder: it has no scenario.yaml")
    scenario = Scenario(scenario=folder.absolute())
    saved = read_arrays(folder / "trace.npz", *Trace._fields)
    frames = saved["rovers"].shape[:1]
    shapes = [saved[name].shape for name in Trace._fields]
    rovers, pois = (*frames, scenario.rovers), (*frames, scenario.pois)
    if shapes != [(), (*rovers, 3), (*pois, 4), rovers] or saved["stride"] < 1:
        raise InputError(f"{folder / 'trace.npz'} does not match its scenario.yaml")
    trace = Trace(int(saved["stride"]), saved["rovers"], saved["pois"], saved["faults"])
    controllers = read_arrays(folder / "controllers.npz", "weights")["weights"]
    return Result(
        scenario, _read_scores(folder / "scores.csv", scenario), controllers, trace, folder
    )


def _read_scores(path: Path, scenario: Scenario) -> Array:
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = (line for line in itertools.islice(file, 1, None) if line.strip(", \n"))
            table = np.array([[float(cell or "nan") for cell in row] for row in csv.reader(lines)])
        table = table.reshape(len(table), 5)
        windows = max(1, int(np.sum(table[:, 0] == 0)))
        rows = np.divmod(np.arange(len(table)), windows)
        if (table[:, 0] != rows[0]).any() or (table[:, 1] != (rows[1] + 1) * scenario.window).any():
            raise ValueError
        return table[:, 2:].reshape(-1, windows, 3) if len(table) else np.zeros((1, 0, 3))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, csv.Error):
        raise InputError(
            f"{path} is damaged: expected five numbers per window of each trial"
        ) from None


def read_policy(scenario: Scenario) -> NDArray[np.float32] | None:
    """The controllers that the `policy` setting names, one per row."""
    if scenario.policy is None or scenario.ordered:
        return None
    path = scenario.policy / "controllers.npz"
    saved = read_arrays(path, "learner", "weights")
    weights = saved["weights"]
    if str(saved["learner"]) != str(scenario.learner):
        own = scenario.policy / "own_learner.py"
        needed = f"{own}:{saved['learner']}" if own.exists() else saved["learner"]
        raise InputError(f"{path} is for learner:={needed}, not {scenario.learner}")
    if weights.dtype != np.float32 or weights.ndim != 2 or not np.isfinite(weights).all():
        raise InputError(f"{path} is damaged: its weights are not a table of finite numbers")
    if not len(weights):
        raise InputError(f"{path} holds no controller: that run ended before any rover reported")
    return np.asarray(weights)
