"""Runs a scenario's trials on threads."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.offline.engine import Trial
from rover_coordination.progress import Progress
from rover_coordination.results.files import SavePace
from rover_coordination.results.folder import claim, read_policy, write_result
from rover_coordination.results.result import Result
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import COMPILED


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class Batch:
    """A scenario's trials, which can be looked at while they run."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self._policy = scenario, read_policy(scenario)
        self._first = Trial(scenario, 0, self._policy, traced=True)
        self._controllers = self._first.controllers()
        self._scores = np.zeros((scenario.trials, scenario.windows, 3))
        self._finished = np.zeros(scenario.trials, bool)
        self._waiting = iter(range(scenario.trials))
        self._steps_by_thread = [0] * min(scenario.threads or cores(), scenario.trials)
        self._stopping = threading.Event()

    def run(self, meanwhile: Callable[[], None]) -> None:
        with ThreadPoolExecutor(len(self._steps_by_thread)) as pool:
            try:
                jobs = {pool.submit(self._work, n) for n in range(len(self._steps_by_thread))}
                while jobs:
                    done, jobs = wait(jobs, 0.2, FIRST_EXCEPTION)
                    for job in done:
                        job.result()
                    meanwhile()
            finally:
                self._stopping.set()

    def _work(self, thread: int) -> None:
        for number in self._waiting:
            trial = Trial(self.scenario, number, self._policy) if number else self._first
            while not trial.finished:
                if self._stopping.is_set():
                    return
                self._steps_by_thread[thread] += trial.advance()
                if number == 0:
                    self._controllers = trial.controllers()
            self._scores[number] = trial.record.windows[: self.scenario.windows]
            self._finished[number] = True

    @property
    def steps_done(self) -> int:
        return sum(self._steps_by_thread)

    def result(self, folder: Path | None = None) -> Result:
        """The leading trials that have finished, or else as much as there is of the first."""
        first, step = self._first, self._first.step
        count = len(self._finished) if self._finished.all() else int(self._finished.argmin())
        partial = first.record.windows[None, : step // self.scenario.window]
        scores = self._scores[:count] if count else partial
        return Result(
            self.scenario, scores, self._controllers, first.record.trace.until(step), folder
        )


def run_into(folder: Path, batch: Batch, progress: Progress | None = None) -> Result:
    """Run a batch, saving as it goes and whatever ends it."""
    pace = SavePace()

    def meanwhile() -> None:
        result = batch.result()
        if progress:
            progress.show(batch.steps_done, f"G {result.G[-1, -1]:.4g}" if result.G.size else "")
        if pace.due:
            with pace.saving():
                write_result(folder, result, "offline", COMPILED)

    try:
        batch.run(meanwhile)
    finally:
        write_result(folder, batch.result(), "offline", COMPILED)
    return batch.result(folder)


def run(scenario: Scenario | str | Path | None = None, **settings: Any) -> Result:
    """Run trials offline: `run(trials=100, faults="actuator").final_G.mean()`.

    Keywords beat the scenario's settings. A run folder is written only if `out` is set.
    """
    if isinstance(scenario, Scenario):
        scenario = scenario.replace(**settings) if settings else scenario
    else:
        scenario = Scenario(scenario=scenario, **settings)
    batch = Batch(scenario)
    if scenario.out:
        return run_into(claim(scenario.out, scenario.overwrite), batch)
    batch.run(lambda: None)
    return batch.result()
