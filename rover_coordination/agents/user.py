"""Runs a user's learner that is a plain Python class, with an instance per rover or for them all."""

from typing import Any

import numpy as np

from rover_coordination.agents import user_function
from rover_coordination.agents.agent import Agent
from rover_coordination.agents.sensorimotor import RoverGroup
from rover_coordination.errors import InputError
from rover_coordination.sim.plausibility import users_numbers
from rover_coordination.sim.user_code import parameters
from rover_coordination.simd import Floats


def as_agent(users: Any) -> Any:
    """The names of its parameters show which form a learner has."""
    names = parameters(users)
    if names[:1] == ["rover"] or hasattr(users, "py_func"):
        return user_function.around(users)
    attributes = {"users_class": staticmethod(users), "numbered": "number" in names}
    return type("UserLearner", (UserTeam if "numbers" in names else UserLearner,), attributes)


def _weights(instance: Any) -> Any:
    return getattr(instance, "weights", np.zeros(0))


class UserLearner(Agent):
    """Each rover gets an instance."""

    users_class: Any
    numbered: bool

    def __init__(self, scenario: Any, group: RoverGroup, start: Floats | None) -> None:
        super().__init__(scenario, group, start)
        self._instances = self._create(scenario, group.key, group.numbers[: group.size].tolist())
        self._shape, self._acted_at = _weights(self._instances[0]).shape, -1
        self._rule = f"{scenario.learner}.act must return two finite numbers for each rover"
        if start is not None and start.size:
            shares = start.reshape(len(self._instances), *self._shape)
            for instance, weights in zip(self._instances, shares, strict=True):
                instance.weights[...] = weights

    @classmethod
    def _create(cls, scenario: Any, key: tuple[int, ...], numbers: list[int]) -> list[Any]:
        randoms = [np.random.default_rng([*key, number]) for number in numbers]
        instances = cls._construct(scenario, randoms, numbers)
        for method in ("act", "learn"):
            if not callable(getattr(instances[0], method, None)):
                raise InputError(f"the learner {scenario.learner} has no method {method}")
        if not isinstance(_weights(instances[0]), np.ndarray):
            raise InputError(f"{scenario.learner}.weights must be one NumPy array, or be left out")
        return instances

    @classmethod
    def _construct(cls, scenario: Any, randoms: list[Any], numbers: list[int]) -> list[Any]:
        return [
            cls.users_class(scenario, random, **({"number": number} if cls.numbered else {}))
            for random, number in zip(randoms, numbers, strict=True)
        ]

    @classmethod
    def weight_count(cls, scenario: Any) -> int:
        return int(_weights(cls._create(scenario, (), [0])[0]).size)

    def act(self, step: int, sensors: Floats, outputs: Floats) -> None:
        self._acted_at, count = step, self.group.size
        chosen = self._choose(sensors.T[:count].astype(float, order="C"))
        outputs[:, :count] = users_numbers(chosen, (count, 2), self._rule).T

    def _choose(self, readings: np.ndarray) -> Any:
        return [rover.act(row) for rover, row in zip(self._instances, readings, strict=True)]

    def learn(self, step: int, evaluations: Floats) -> None:
        if self.scenario.learning and step == self._acted_at:
            self._tell(evaluations[: self.group.size])

    def _tell(self, evaluations: Floats) -> None:
        for rover, evaluation in zip(self._instances, evaluations.tolist(), strict=True):
            rover.learn(evaluation)

    def export(self, controllers: Floats) -> None:
        rule = f"{self.scenario.learner}.weights must stay {self._shape} finite numbers"
        found = list(map(_weights, self._instances))
        weights = users_numbers(found, (len(found), *self._shape), rule).reshape(
            self.group.size, -1
        )
        controllers[:, : weights.shape[1]] = weights

    def _asdict(self) -> dict[str, Any]:
        """What a real rover checkpoints: the attributes that are numbers, or arrays of them."""
        kinds = np.ndarray | np.number | int | float
        found = {
            name: np.asarray(value)
            for name, value in vars(self._instances[0]).items()
            if isinstance(value, kinds)
        }
        return {name: array for name, array in found.items() if array.dtype != object}

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        """Arrays are filled in place where they fit, since other attributes may be views of them."""
        rover = self._instances[0]
        for name, array in saved.items():
            own = getattr(rover, name, None)
            if isinstance(own, np.ndarray) and own.flags.writeable and own.shape == array.shape:
                own[...] = array
            else:
                setattr(rover, name, array if array.ndim else array.item())


class UserTeam(UserLearner):
    """One instance serves the whole group, and its arrays have a row for each rover."""

    @classmethod
    def _construct(cls, scenario: Any, randoms: list[Any], numbers: list[int]) -> list[Any]:
        team = cls.users_class(scenario, randoms, numbers=np.array(numbers))
        if hasattr(team, "weights") and getattr(team.weights, "shape", ())[:1] != (len(numbers),):
            raise InputError(
                f"{scenario.learner}.weights must be an array with a row for each number"
            )
        return [team]

    def _choose(self, readings: np.ndarray) -> Any:
        return self._instances[0].act(readings)

    def _tell(self, evaluations: Floats) -> None:
        self._instances[0].learn(evaluations.astype(float))
