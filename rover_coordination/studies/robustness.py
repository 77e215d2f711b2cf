"""`rovers reproduce robustness`: every learner under every fault, learning and frozen."""

import itertools
import math
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.faults import INJECTABLE
from rover_coordination.progress import Progress
from rover_coordination.results.result import Array
from rover_coordination.settings.rules import MOST_SCORE_ROWS
from rover_coordination.settings.scenario import Scenario
from rover_coordination.studies.charts import open_study
from rover_coordination.studies.robustness_report import FILES, MODES, Curves, write_report
from rover_coordination.training.engine import Trial
from rover_coordination.training.threads import cores, on_threads

LEARNERS = ("es", "rule", "planner", "paper", "walk", "still")
FAULTS = ("none", *INJECTABLE)


def reproduce(settings: dict[str, str]) -> tuple[Path, str]:
    """Returns the folder and the report."""
    for varied in {"faults", "learner", "learning", "policy"} & set(settings):
        raise InputError(f"this study varies {varied} itself")
    base = Scenario(**{"trials": 200, "seed": 5000, "faults": "none"} | settings)
    most = MOST_SCORE_ROWS // (len(LEARNERS) * len(FAULTS) * len(MODES))
    if base.trials < 2 or not 2 <= base.fault_step // base.window <= 0.9 * base.windows - 2:
        raise InputError(
            "this study needs 2 trials or more, 2 windows before the fault, and 2 between the fault "
            "and the last tenth"
        )
    if base.trials * base.windows > most:
        raise InputError(f"in this study, trials x steps / window is at most {most:,}")
    teams = [[base.replace(learner=name, faults=kind) for kind in FAULTS] for name in LEARNERS]
    with open_study(base.out, base.overwrite, FILES, base.figures) as output:
        curves = _run_all(base, teams)
        with output.finishing() as draft:
            report = write_report(draft, base, curves)
    return output.path, report


def _run_all(base: Scenario, teams: list[list[Scenario]]) -> Curves:
    """Trial n has the same POIs and victims for every learner and fault."""
    curves = np.zeros((len(teams), len(FAULTS), len(MODES), 2, base.trials, base.windows))
    jobs = (
        partial(_run_trial, variants, number, own[..., number, :])
        for number in range(base.trials)
        for variants, own in zip(teams, curves, strict=True)
    )
    work = on_threads(jobs, base.threads or cores())
    with closing(Progress(len(teams) * base.trials, "trials")) as progress, closing(work):
        for done, _ in enumerate(work, 1):
            progress.show(done)
    keys = itertools.product(LEARNERS, FAULTS, MODES)
    return dict(
        zip(keys, curves.reshape(math.prod(curves.shape[:3]), *curves.shape[3:]), strict=True)
    )


def _run_trial(variants: list[Scenario], number: int, curves: Array, stopping: Event) -> None:
    """The team learns until the fault. From there it goes on both as it is and frozen."""

    def advance(trial: Trial, until: int) -> Trial:
        while trial.task.step < until:
            if stopping.is_set():
                raise InterruptedError
            trial.advance(until)
        return trial

    healthy = variants[0]
    learning = advance(Trial(healthy, number), healthy.fault_step)
    frozen = learning.branch(healthy)
    frozen.freeze()
    for variant, row in zip(variants, curves, strict=True):
        for start, curve in zip((learning, frozen), row, strict=True):
            curve[:] = advance(start.branch(variant), variant.steps).task.scores.T[[0, -1]]
