"""The run folder: scenario.yaml, scores.csv, controllers.npz and trace.npz."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from rover_coordination.errors import InputError
from rover_coordination.results.audit import COVERAGE_FILE, EVENTS_FILE
from rover_coordination.results.files import read_arrays, replacing, write_arrays, write_bytes
from rover_coordination.results.output import Output
from rover_coordination.results.result import COLUMNS, Array, Result, Trace, window_ends
from rover_coordination.results.truth import TRUTH_FILE, read_truth, write_truth
from rover_coordination.settings.files import read_yaml
from rover_coordination.settings.groups import STORED, LearningSettings
from rover_coordination.settings.maps import KEPT_MAP
from rover_coordination.settings.registry import TASKS
from rover_coordination.settings.scenario import FORMAT, Scenario
from rover_coordination.settings.stored import CHECKPOINT as CHECKPOINT

FILES = (
    *("scenario.yaml", "scores.csv", "controllers.npz", "trace.npz", "summary.png"),
    *(COVERAGE_FILE, EVENTS_FILE, TRUTH_FILE, CHECKPOINT),
)
KEPT_POLICY = "policy"
ROWS_AT_ONCE = 256  # so that a long run's scores are never all in memory as text


def open_run(scenario: Scenario, resumed: Path | None = None, joining: bool = False) -> Output:
    """The scenario's run folder."""
    out, stale = scenario.out, list[str]()
    names = [*FILES, *scenario.task_entry.files]
    for name, content in inputs_of(scenario, resumed).items():
        if not (out and (out / name).is_file() and (out / name).read_bytes() == content):
            names.append(name)
    with suppress(InputError, AttributeError):
        old = read_yaml(out / "scenario.yaml") if out and (out / "trace.npz").exists() else {}
        for task, entry in TASKS.items():
            if old.get("task") == task or entry.learner == old.get("learner", ""):
                stale += entry.files
            stale += [f"{KEPT_POLICY}/{entry.policy_file}"] * (old.get("policy") == KEPT_POLICY)
    return Output(out, scenario.overwrite, names, stale, resumed, joining)


def inputs_of(scenario: Scenario, resumed: Path | None = None) -> dict[str, bytes]:
    """Copies of the code, map and controllers that a run starts from, which may later change or move."""
    inputs = {f"own_{name}.py": plugin.source for name, plugin in scenario.plugins.items()}
    inputs |= scenario.map.files() if scenario.map else {}
    if scenario.policy:
        name = f"{KEPT_POLICY}/{scenario.task_entry.policy_file}"
        kept = resumed and (resumed / name).exists() and resumed / name
        inputs[name] = (kept or _policy_path(scenario)).read_bytes()
    return inputs


def write_scenario(folder: Path, scenario: Scenario, made_by: str) -> None:
    settings = scenario.as_plain(*STORED)
    if scenario.policy:
        settings["policy"] = KEPT_POLICY
    if scenario.map:
        settings["map"] = KEPT_MAP
    for name, plugin in scenario.plugins.items():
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
        file.write(f"trial,step,{','.join(COLUMNS)}\n".encode())
        for trial, scores in enumerate(result.scores):
            for block in blocks:
                windows = zip(steps[block].tolist(), scores[block].tolist(), strict=True)
                rows = (
                    f"{trial},{step},{team:.10g},{healthy:.7g},{faulty:.7g},{travel:.7g}\n"
                    for step, (team, healthy, faulty, travel) in windows
                )
                file.write("".join(rows).replace("nan", "").encode())


def write_result(
    folder: Path, result: Result, inputs: dict[str, bytes], driver: str, compiled: bool
) -> None:
    for name, content in inputs.items():
        write_bytes(folder / name, content)
    kernels = "compiled" if compiled else "uncompiled"
    write_scenario(folder, result.scenario, f"Run {driver}, with {kernels} kernels.")
    _write_scores(folder / "scores.csv", result)
    if result.truth is not None:
        write_truth(folder, result.steps, result.truth)
    write_arrays(
        folder / "controllers.npz",
        learner=str(result.scenario.learner),
        sensors=result.scenario.sensor_kind,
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
    trace = read_trace(folder)
    frames = trace.rovers.shape[:1]
    rovers, pois = (*frames, scenario.rovers), (*frames, scenario.poi_slots)
    if [array.shape for array in trace[1:]] != [(*rovers, 3), (*pois, 4), rovers, pois]:
        raise InputError(f"{folder / 'trace.npz'} does not match its scenario.yaml")
    controllers = read_arrays(folder / "controllers.npz", "weights")["weights"]
    scores = _read_scores(folder / "scores.csv", scenario)
    return Result(scenario, scores, controllers, trace, folder, read_truth(folder))


def read_trace(folder: Path) -> Trace:
    """That of format 1 has no gaps."""
    saved = read_arrays(folder / "trace.npz", "stride", "rovers", "pois", "faults")
    if saved["stride"].shape or saved["stride"] < 1:
        raise InputError(f"{folder / 'trace.npz'} is damaged: its stride is no count of steps")
    gaps = saved.get("gaps", np.zeros(saved["pois"].shape[:2], np.int32))
    return Trace(int(saved["stride"]), saved["rovers"], saved["pois"], saved["faults"], gaps)


def _read_scores(path: Path, scenario: Scenario) -> Array:
    ends, windows = window_ends(scenario), 0

    def scores(lines: Iterator[str], width: int) -> Iterator[float]:
        """Trial 0 shows how many windows there are, and each row must then be in its place."""
        nonlocal windows
        for number, (trial, step, *cells) in enumerate(csv.reader(lines)):
            if len(cells) != width:
                raise ValueError
            windows += number == windows and float(trial) == 0
            if (float(trial), float(step)) != (number // windows, ends.item(number % windows)):
                raise ValueError
            yield from (float(cell or "nan") for cell in [*cells, ""][: len(COLUMNS)])

    try:
        with path.open(encoding="utf-8-sig") as file:
            width = len(COLUMNS) - ("travel" not in file.readline())  # format 1 has none
            table = np.fromiter(scores((line for line in file if line.strip(", \n")), width), float)
        return table.reshape(-1 if windows else 1, windows, len(COLUMNS))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, IndexError, ZeroDivisionError, csv.Error):
        raise InputError(
            f"{path} is damaged: expected a row of numbers per window of each trial"
        ) from None


def _policy_path(scenario: LearningSettings) -> Path:
    policy = Path(str(scenario.policy))
    return policy if policy.is_file() else policy / scenario.task_entry.policy_file


def read_policy(scenario: LearningSettings) -> NDArray[np.float32] | None:
    """The controllers that the `policy` setting names, one per row."""
    if scenario.policy is None or scenario.task_entry.learner:
        return None  # such a task reads its own kind of policy
    path = _policy_path(scenario)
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
    if (sensors := str(saved.get("sensors", "paper"))) != scenario.sensor_kind:
        raise InputError(f"{path} is for sensors:={sensors}, not {scenario.sensor_kind}")
    return np.asarray(weights) if "sensors" in saved else from_format_1(weights, scenario)


def from_format_1(controllers: NDArray[np.float32], scenario: LearningSettings) -> Any:
    """Those of `es` ended in a sign, which is a drive model's gain with no sideways part."""
    return np.pad(controllers, ((0, 0), (0, int(scenario.learner == "es"))))
