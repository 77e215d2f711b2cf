"""Chooses the evaluation kernels for a scenario, and runs a user's own evaluation function."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from rover_coordination.core.coupling import CoupledEvaluation
from rover_coordination.core.evaluation import Evaluation
from rover_coordination.core.gossip import plausible
from rover_coordination.core.world import World
from rover_coordination.errors import InputError
from rover_coordination.faults import COMMUNICATION
from rover_coordination.settings.plugins import Plugin
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import Doubles, Floats


def create_evaluation(scenario: Scenario) -> Evaluation | CoupledEvaluation:
    """The paper's own cases have faster kernels."""
    general = scenario.coupling > 1 or scenario.evaluation in ("local", "D++")
    return CoupledEvaluation.create(scenario) if general else Evaluation.create(scenario)


@contextmanager
def own_evaluation(scenario: Scenario, world: World) -> Iterator[None]:
    """Around a step: replaces `world.evaluations` by the user's, if the scenario names a function."""
    plugin = scenario.evaluation
    if not isinstance(plugin, Plugin):
        yield
        return
    pois = world.tables()[1]  # the step's end may replace some
    yield
    rovers = world.tables()[0][:, :2]
    world.evaluations[: len(rovers)] = _call(plugin, rovers, pois)
    for rover in np.flatnonzero(world.faults[: len(rovers)] & COMMUNICATION):
        known = np.hypot(*(rovers - rovers[rover]).T) <= scenario.communication_range
        world.evaluations[rover] = _call(plugin, rovers[known], pois)[known[:rover].sum()]


def _call(plugin: Plugin, rovers: Floats, pois: Floats) -> Doubles:
    state = rovers.astype(float), pois[:, :2].astype(float), pois[:, 2].astype(float)
    found = np.asarray(plugin.load()(*state), float)
    if found.shape != (len(rovers),) or not plausible(found):
        raise InputError(f"the evaluation {plugin} must return one finite number per rover")
    return found
