"""The outcome of a live or an offline run."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rover_coordination.results.truth import describe_truth
from rover_coordination.settings.registry import labelled
from rover_coordination.settings.scenario import Scenario

type Array = NDArray[np.float64]
COLUMNS = ("G", "D_healthy", "D_faulty", "travel")


class Trace(NamedTuple):
    """The world after every `stride` steps, for pictures."""

    stride: int
    rovers: NDArray[np.float32]  # (frames, rovers, 3): x, y, heading
    pois: NDArray[np.float32]  # (frames, pois, 4): x, y, value (0: no POI), observer or -1
    faults: NDArray[np.int32]  # (frames, rovers)
    gaps: NDArray[np.int32]  # (frames, pois): the steps since each was last observed in full

    def until(self, step: int, pois: int | None = None) -> "Trace":
        """Optionally, with only so many POIs."""
        frames = step // self.stride
        places, gaps = self.pois[:frames, :pois], self.gaps[:frames, :pois]
        return Trace(self.stride, self.rovers[:frames], places, self.faults[:frames], gaps)


def window_ends(scenario: Scenario) -> NDArray[np.int64]:
    return np.minimum(np.arange(1, scenario.windows + 1) * scenario.window, scenario.steps)


def final(per_window: Array) -> Array:
    """The mean over the last tenth of the windows: steps 2700 to 3000 of the paper's run."""
    return np.asarray(per_window[..., -max(1, per_window.shape[-1] // 10) :].mean(axis=-1))


@dataclass(frozen=True)
class Result:
    """Scores are indexed (trial, window). The controllers and the trace are those of trial 0."""

    scenario: Scenario
    scores: Array  # (trials, windows, COLUMNS)
    controllers: NDArray[np.float32]  # (rovers, weights)
    trace: Trace
    folder: Path | None = None
    truth: Array | None = None  # from a physics simulator: (windows, TRUTH_COLUMNS)

    @property
    def steps(self) -> NDArray[np.int64]:
        """The step at which each window ends."""
        return window_ends(self.scenario)[: self.scores.shape[1]]

    @property
    def G(self) -> Array:  # noqa: N802
        """The team score, summed over each window, and scaled up for a short last one."""
        return self.scores[..., 0]

    @property
    def D_healthy(self) -> Array:  # noqa: N802
        """The mean D of the rovers without a fault, or NaN where there are none."""
        return self.scores[..., 1]

    @property
    def D_faulty(self) -> Array:  # noqa: N802
        return self.scores[..., 2]

    @property
    def travel(self) -> Array:
        """The mean distance per step of the rovers that can move. Format 1 has none, and gives NaN."""
        return self.scores[..., 3]

    @property
    def final_G(self) -> Array:  # noqa: N802
        """Per trial: G per window over the last tenth of the run."""
        return final(self.G)

    def summary(self) -> str:
        scenario, (trials, windows) = self.scenario, self.G.shape
        if not self.G.size:
            return "Stopped before the first window ended."
        # A stored run may have no row for a short last window; its trace then shows that it ended.
        traced = len(self.trace.rovers) == scenario.steps // self.trace.stride
        ended = traced and windows >= scenario.steps // scenario.window
        complete = trials == scenario.trials and (windows == scenario.windows or ended)
        size = f"{scenario.steps if complete else self.steps[-1]:,} steps"
        size = f"{trials:,} trials of {size}" if trials > 1 else size
        error = (
            f" +/- {self.final_G.std(ddof=1) / trials**0.5:.2g} (standard error)"
            if trials > 1
            else ""
        )
        outcome = f"Final G per window: {self.final_G.mean():.4g}{error}; "
        outcome += f"the most possible is about {scenario.bound:.4g}."
        if scenario.task_entry.episodes:
            outcome = f"Episodes won towards the end: {self.final_G.mean():.0%}."
        if self.truth is not None and len(self.truth):
            outcome += f"\n{describe_truth(self.truth, float(final(self.truth[:, 1])))}"
        return (
            f"{'Finished' if complete else 'Stopped after'} {size} with {scenario.rovers:,} rovers "
            f"(learner {labelled(scenario.learner)}, evaluation {scenario.evaluation}).\n{outcome}"
        )
