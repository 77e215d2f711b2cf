"""The learners. A new one is a file with a class like `Learner`, and a line in `LEARNERS`."""

from typing import Any, Protocol

from rover_coordination.core.pilot import Crew
from rover_coordination.errors import InputError
from rover_coordination.learners.es import EvolutionStrategy
from rover_coordination.learners.own import OwnLearner
from rover_coordination.learners.paper import PaperLearner
from rover_coordination.learners.walk import RandomWalk
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import Floats

LEARNERS: dict[str, Any] = {"es": EvolutionStrategy, "paper": PaperLearner, "walk": RandomWalk}


class Learner(Protocol):
    """The controllers of a crew, one column per rover. It never sees the fault state."""

    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        """Fill `outputs` (2, crew) with numbers from 0 to 1, given `sensors` (8, crew)."""

    def learn(self, step: int, evaluations: Floats) -> None:
        """Take the evaluations of `step`. On a lossy network some steps never come."""

    def export(self, controllers: Floats) -> None:
        """Fill `controllers` (crew, weights) with what is saved and gossiped."""

    def blend(self, rover: int, mean: Floats, heard: int) -> None:
        """Take the mean of the `heard` controllers that one rover's neighbours sent."""


def _class_of(scenario: Scenario) -> Any:
    if scenario.ordered:
        raise InputError(
            "an ordered mission runs with `rovers swarm`, or offline with `rovers amfl`"
        )
    return LEARNERS[scenario.learner] if isinstance(scenario.learner, str) else OwnLearner


def weight_count(scenario: Scenario) -> int:
    """The length of one controller."""
    return 0 if scenario.ordered else int(_class_of(scenario).weight_count(scenario))


def create_learner(scenario: Scenario, crew: Crew, policy: Floats | None) -> Learner:
    """With a policy of n controllers, rover i starts from number i modulo n."""
    kind, start = _class_of(scenario), None
    if policy is not None:
        if policy.shape[1] != weight_count(scenario):
            raise InputError(
                f"the controllers in {scenario.policy} do not fit this learner and symmetry"
            )
        start = policy[crew.numbers[: crew.size] % len(policy)]
    learner: Learner = kind.create(scenario, crew, start)
    return learner
