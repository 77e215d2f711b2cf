"""The points of a sweep, and the pieces of work that they divide into."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.results.folder import inputs_of, read_policy
from rover_coordination.results.result import COLUMNS, Array
from rover_coordination.settings.arguments import assignments
from rover_coordination.settings.groups import STORED
from rover_coordination.settings.rules import check_resolution
from rover_coordination.settings.scenario import FILES, Scenario
from rover_coordination.simd import COMPILED, Floats
from rover_coordination.studies.provenance import digest, own_digest
from rover_coordination.training.engine import Trial

MOST_POINTS, MOST_TRIALS = 10_000, 10_000_000
PAIRS_PER_PIECE = 400_000_000  # about half a second
type Axes = dict[str, dict[str, Any]]  # per setting, its values by their labels


class Piece(NamedTuple):
    """Some trials of one point. It carries all that a worker needs, so workers share no files."""

    key: str
    scenario: Scenario
    trials: range
    policy: Floats | None

    def run(self, stopping: Any = None) -> Array:
        """As `Result.scores`."""
        scores = np.zeros((len(self.trials), self.scenario.windows, len(COLUMNS)))
        for row, number in zip(scores, self.trials, strict=True):
            trial = Trial(self.scenario, number, self.policy)
            while not trial.task.finished:
                if stopping is not None and stopping.is_set():
                    raise InterruptedError
                trial.advance()
            row[:] = trial.task.scores
        return scores


class GridPoint(NamedTuple):
    labels: dict[str, str]
    scenario: Scenario

    def digest(self) -> str:
        """Of the settings that a trial's scores depend on, and of the files that they name."""
        scenario, policy = self.scenario, read_policy(self.scenario)
        settings = scenario.as_compared() | {"trials": None, "policy": None}
        settings |= {name: (own.name, own.digest) for name, own in scenario.plugins.items()}
        kept = (content for name, content in inputs_of(scenario).items() if name.endswith(".npz"))
        weights = b"".join(kept) if policy is None else policy.tobytes()
        return hashlib.sha256(repr(settings).encode() + weights).hexdigest()[:16]

    def pieces(self, imports: dict[str, str]) -> Iterator[Piece]:
        """`imports` are the digests of the modules that the sweep's plugins import."""
        scenario, policy = self.scenario, read_policy(self.scenario)
        code = own_digest(), COMPILED, imports if scenario.plugins else {}
        key = f"{self.digest()}-{digest([repr(code).encode()])}"
        pairs = (
            scenario.steps * (scenario.rovers + 16) * (scenario.rovers + scenario.pois) + 200_000
        )
        pairs *= scenario.population + 1 if scenario.evolves else 1
        size = max(1, PAIRS_PER_PIECE // pairs)
        for first in range(0, scenario.trials, size):
            trials = range(first, min(first + size, scenario.trials))
            yield Piece(f"{key}-{first}-{trials.stop}", scenario, trials, policy)


def parse_axes(over: list[str]) -> dict[str, list[str]]:
    """From `name=a,b,c` words. In a value, + stands for a comma: `faults=none,actuator+controller`."""
    axes: dict[str, list[str]] = {}
    for word in over:
        ((name, values),) = assignments([word]).items()
        if name in axes:
            raise InputError(f"--over names {name} twice")
        axes[name] = [value.strip() for value in values.split(",") if value.strip()]
    return axes


def labelled_axes(over: Any) -> Axes:
    """From a list of values for each name, or a mapping from labels to values."""
    if not isinstance(over, Mapping):
        raise InputError("over must map settings to their values, as in {'rovers': [10, 30]}")
    axes = {}
    for name, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"the values of {name} must be a list")
        pairs = list(values.items() if isinstance(values, Mapping) else ((v, v) for v in values))
        axes[name] = {_label(label): value for label, value in pairs}
        if not pairs or len(axes[name]) < len(pairs):
            raise InputError(
                f"--over {name} needs one or more values, each once and with its own name"
            )
    return axes


def _label(value: Any) -> str:
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        return "+".join(value)
    return str(getattr(value, "__name__", value))


def points(axes: Axes, settings: dict[str, Any]) -> list[GridPoint]:
    sweepable = {*FILES, *Scenario().as_plain(*STORED)} - {"trials"}
    if not axes:
        raise InputError("a sweep needs at least one --over name=a,b,c")
    if math.prod(map(len, axes.values())) > MOST_POINTS:
        raise InputError(f"a sweep has at most {MOST_POINTS:,} points")
    for name in set(axes) & set(settings):
        raise InputError(f"{name} is both swept and set")
    grid = []
    for combination in itertools.product(*axes.values()):
        labels = dict(zip(axes, combination, strict=True))
        chosen = {name: axes[name][label] for name, label in labels.items()}
        for name in {"faults", "redraw"} & set(chosen):
            chosen[name] = _label(chosen[name]).replace("+", ",")
        grid.append(GridPoint(labels, Scenario(**settings | chosen)))
        check_resolution(grid[-1].scenario)
    for name in set(axes) - sweepable:
        raise InputError(f"{name} cannot be swept: it does not change a trial's scores")
    if sum(point.scenario.trials for point in grid) > MOST_TRIALS:
        raise InputError(f"a sweep has at most {MOST_TRIALS:,} trials in all")
    return grid
