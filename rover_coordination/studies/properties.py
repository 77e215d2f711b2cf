"""Factoredness and rover-sensitivity (Agogino & Tumer 2006, Eqs. 1 and 2), by Monte Carlo.

A state has rovers and POIs uniformly at random. An evaluation is any function from
`(rovers, pois, values)`, as for `rover_coordination.evaluate`, to one number per rover.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.faults import KINDS
from rover_coordination.results.result import Array
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import whole
from rover_coordination.sim.coupling import create_evaluation
from rover_coordination.sim.formulas import evaluate_world
from rover_coordination.sim.plausibility import users_numbers
from rover_coordination.sim.user_evaluation import UserEvaluation
from rover_coordination.sim.world import create_world
from rover_coordination.studies.statistics import Estimate, estimate

type Function = Callable[[Array, Array, Array], Any]
RULE = "the evaluation must return one finite number per rover"
ROUNDING = 1e-6  # differences below this share of G are float32 noise


class Factoredness(NamedTuple):
    aligned: Estimate  # among the pairs of states whose G differs
    ties: float  # the share of pairs with equal G
    literal: Estimate  # Eq. 1 as written, where a tie counts as misaligned


class Sensitivity(NamedTuple):
    """Eq. 2 is the mean of a ratio whose denominator can be 0, so its mean need not exist."""

    ratio_of_means: float
    median: float  # of the ratio, where it is not 0 / 0
    undefined: float  # the share of samples whose denominator is 0


def builtin(scenario: Scenario) -> Function:
    """The scenario's evaluation, with every rover suffering the scenario's faults."""
    world, evaluation, calls = (
        create_world(scenario, 0),
        create_evaluation(scenario, scenario.communication_range),
        0,
    )
    own = UserEvaluation(scenario)
    world.faults[:] = sum(KINDS[kind] for kind in scenario.faults)

    def function(rovers: Array, pois: Array, values: Array) -> Array:
        nonlocal calls
        calls += 1
        world.rovers.x[: len(rovers)], world.rovers.y[: len(rovers)] = rovers.T
        world.pois.x[: len(pois)], world.pois.y[: len(pois)] = pois.T
        world.pois.value[: len(pois)] = values
        with own.around_step(world):
            evaluate_world(world, evaluation, calls)
        return world.evaluations[: len(rovers)].astype(float)

    return function


def _changes(evaluation: Function | str, samples: int, settings: dict[str, Any]) -> Array:
    """Per sample, the change in G and in g_i when rover i moves, and in g_i when the others do."""
    named = {"evaluation": evaluation} if isinstance(evaluation, str) else {}
    s = Scenario(**settings, **named)
    function = builtin(s) if isinstance(evaluation, str) else evaluation
    random = np.random.default_rng(s.seed)
    team_score = builtin(s.replace(evaluation="G", faults="none"))
    changes = np.zeros((whole(2, 10**7).parse("samples", samples), 3))
    for sample, change in enumerate(changes):
        state, other = random.uniform(0, s.size, (2, s.rovers, 2))
        pois = random.uniform(0, s.size, (s.pois, 2))
        values = random.uniform(s.poi_value_min, s.poi_value_max, s.pois)
        rover, moved = sample % s.rovers, state.copy()
        moved[rover], other[rover] = other[rover], state[rover]
        before, after = (team_score(each, pois, values)[0] for each in (state, moved))
        found = [function(each, pois, values) for each in (state, moved, other)]
        own = np.array([users_numbers(each, (s.rovers,), RULE) for each in found])
        change[0] = (after - before) * (abs(after - before) > ROUNDING * before)
        change[1:] = own[1:, rover] - own[0, rover]
    return changes.T


def factoredness(evaluation: Function | str, samples: int = 2000, **settings: Any) -> Factoredness:
    """How often moving one rover changes its evaluation in the same direction as G."""
    team, own, _ = _changes(evaluation, samples, settings)
    aligned = (team * own > 0).astype(float)
    return Factoredness(estimate(aligned[team != 0]), float(np.mean(team == 0)), estimate(aligned))


def sensitivity(evaluation: Function | str, samples: int = 2000, **settings: Any) -> Sensitivity:
    """How much more a rover's evaluation depends on its own position than on all the others'."""
    _, own, others = abs(_changes(evaluation, samples, settings))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio_of_means, median = own.mean() / others.mean(), np.nanmedian(own / others)
    return Sensitivity(float(ratio_of_means), float(median), float(np.mean(others == 0)))
