"""What the world node keeps beside its task: the rovers' reports, the run folder and the checkpoint."""

import json
import os
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.agents.runner import weight_count
from rover_coordination.errors import InputError
from rover_coordination.results import checkpoint
from rover_coordination.results.files import write_arrays
from rover_coordination.results.folder import (
    CHECKPOINT,
    from_format_1,
    inputs_of,
    open_run,
    read_trace,
    write_result,
)
from rover_coordination.results.result import Result
from rover_coordination.ros.process.launcher import LAUNCHER, is_respawned
from rover_coordination.settings.events import EVENTS
from rover_coordination.settings.registry import TASKS, load
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.coverage import MOST_GONE
from rover_coordination.sim.plausibility import plausible
from rover_coordination.simd import COMPILED
from rover_coordination.tasks.task import Task


class LiveRun:
    """It resumes from a checkpoint in `out` if there is one, which `saved` then holds."""

    def __init__(self, scenario: Scenario) -> None:
        self.saved = checkpoint.unfinished(scenario)
        resumed = checkpoint.place(scenario) if self.saved else None
        begun = resumed or (checkpoint.place(scenario) if is_respawned() else None)
        self.output = open_run(scenario, begun, joining=LAUNCHER in os.environ)
        self._inputs = inputs_of(scenario, resumed)
        self.task: Task = load(TASKS, scenario.task)(scenario.steerable(), 0, True, resumed)
        self.task.live, _ = True, self.task.score_function
        self.name, self.compiled = secrets.token_hex(4), COMPILED
        for frames in self.task.record.trace[1:]:
            frames.fill(0)  # takes its memory now, and not bit by bit during a long run
        self.controllers = np.zeros((scenario.rovers, weight_count(scenario)), np.float32)
        self.reported_at = np.full(scenario.rovers, -1)
        self.truth: Callable[[], np.ndarray | None] = lambda: None  # a physics backend has one
        if self.saved:
            self._restore(self.saved)

    def take_controller(self, rover: int, step: int, weights: Sequence[float]) -> bool:
        """Keep a rover's report if it is sound."""
        row = np.asarray(weights, np.float32)
        sound = 0 <= rover < len(self.controllers) and row.shape == self.controllers.shape[1:]
        if not (sound and plausible(row) and 0 <= step <= self.task.step):
            return False
        if step > self.reported_at[rover]:
            self.controllers[rover], self.reported_at[rover] = row, step
        return True

    def saver(self) -> Callable[[Path], Result]:
        """A function that writes the run as it is now. Another thread may call it later."""
        task, controllers = self.task, self.controllers[self.reported_at >= 0]
        recorded, scores, save_task = list(task.events), task.scores[None], task.saver()
        trace = task.record.trace.until(task.step, task.pois_used)
        truth = self.truth()

        def save(folder: Path) -> Result:
            scenario = task.scenario.replace(events=recorded)
            result = Result(scenario, scores, controllers, trace, self.output.path, truth)
            save_task(folder)
            write_result(folder, result, self._inputs, "live", self.compiled)
            return result

        return save

    def _arrays(self) -> dict[str, np.ndarray]:
        task, world, coverage = self.task, self.task.world, self.task.record.coverage
        arrays = {
            f"{kind}_{field}": getattr(points, field)[:count]
            for kind, points, count in (
                ("rover", world.rovers, world.rovers.size),
                ("poi", world.pois, task.pois_used),
            )
            for field in ("x", "y", "heading", "value")
        }
        return arrays | {
            "faults": world.faults[: world.rovers.size],
            "differences": task.record.differences[: world.rovers.size],
            "odometers": task.record.odometers[:, : world.rovers.size],
            "onsets": world.health.onsets[:, : world.rovers.size],
            "windows": task.record.windows[: task.step // task.scenario.window + 1],
            "coverage": coverage.present[: task.pois_used],
            "coverage_gone": coverage.gone[: coverage.used[0]],
            "controllers": self.controllers,
            "reported_at": self.reported_at,
        }

    def checkpointer(self, **more: Any) -> Callable[[], None]:
        """Likewise, a function that writes the checkpoint."""
        task = self.task
        about = {
            "identity": checkpoint.identity(task.scenario),
            "run": self.name,
            "step": task.step,
        }
        about |= {"events": json.dumps(EVENTS.plain(task.events)), "time": time.time()}
        about |= {"extras": json.dumps(task.extras())}
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        return partial(write_arrays, self.output.current / CHECKPOINT, **about, **arrays, **more)

    def _restore(self, saved: dict[str, Any]) -> None:
        task, folder = self.task, self.output.current
        self.name, task.step = str(saved["run"]), int(saved["step"])
        task.keep_events(EVENTS.parse("events", json.loads(str(saved["events"]))))
        list(task.schedule.due(task.step))  # these have happened
        if "odometers" not in saved:
            saved = self._from_format_1(saved)
        task.record.coverage.used[0] = min(len(saved.get("coverage_gone", ())), MOST_GONE)
        for name, array in self._arrays().items():
            if name not in saved or saved[name].shape != array.shape:
                raise InputError(f"{folder / CHECKPOINT} is damaged: its {name} do not fit")
            array[...] = saved[name]
        task.take_extras(json.loads(str(saved.get("extras", "{}"))))
        # The trace is saved less often. Its last frame stands in for those that are missing.
        trace = task.record.trace.until(task.step)
        with suppress(InputError):
            for frames, kept in zip(trace[1:], read_trace(folder)[1:], strict=True):
                if count := len(kept):
                    frames[:, : kept.shape[1]] = kept[np.minimum(np.arange(len(frames)), count - 1)]

    def _from_format_1(self, saved: dict[str, Any]) -> dict[str, Any]:
        """It knew no travel, no coverage and no gradual faults."""
        fresh = {
            name: self._arrays()[name]
            for name in ("odometers", "onsets", "coverage", "coverage_gone")
        }
        with suppress(KeyError, ValueError):  # `_restore` names what is damaged
            fresh["windows"] = np.pad(saved["windows"], ((0, 0), (0, 1)), constant_values=np.nan)
            fresh["controllers"] = from_format_1(saved["controllers"], self.task.scenario)
        return saved | fresh
