"""Runs a user's evaluation: a Python function after the compiled step, or a Numba one within it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.faults import COMMUNICATION, GONE
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.evaluation import assign_cut_off
from rover_coordination.sim.plausibility import LARGEST_WEIGHT, users_numbers
from rover_coordination.sim.points import Points
from rover_coordination.sim.user_code import as_record, callback, parameters
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Floats, Indices, Ints, blocks, floats, kernel
from rover_coordination.simd.handles import is_compiled

EXTRAS = ("scenario", "numbers", "seen")  # which a function may take after its first three
RULE = "the evaluation {} must return one finite number per rover"


class UserEvaluation:
    """For one trial. `function` is the user's, if Python has to call it."""

    def __init__(self, scenario: Scenario, may_join: bool = False) -> None:
        self._scenario, self._may_join = scenario, may_join
        self.communication_range = scenario.communication_range
        self._users = getattr(scenario.evaluation, "load", lambda: None)()
        names = parameters(self._users) if self._users else []
        self._extras = tuple(name for name in names[3:] if name in EXTRAS)
        self.takes_paths = names[:1] == ["paths"]
        if self.takes_paths and scenario.task != "episodic":
            raise InputError(f"{scenario.evaluation} takes paths, which need task:=episodic")
        self._compiled = is_compiled(self._users)
        if (
            self._compiled
            and tuple(names[3 : 3 + len(self._extras)]) != EXTRAS[: len(self._extras)]
        ):
            raise InputError(f"{scenario.evaluation} must take {', '.join(EXTRAS)} in that order")
        if self._users and scenario.map and "seen" not in self._extras:
            raise InputError(
                f"on a map, the evaluation {scenario.evaluation} needs a parameter `seen`, "
                "or it would score through walls"
            )
        self.function: Callable[..., Any] | None = (
            None if may_join and self._compiled else self._users
        )
        self.known = np.arange(scenario.rovers + 1, dtype=np.uint32)

    def __reduce__(self) -> tuple[Any, ...]:
        """A function from a file cannot be pickled, so a copy loads it again."""
        return UserEvaluation, (self._scenario, self._may_join)

    def joined(self, ours: Any, world: World) -> Any:
        """What the compiled step uses."""
        if self.function or not self._users:
            return ours
        loop, settings = _loop_over(self._users, len(self._extras)), as_record(self._scenario)
        everyone, found = self.known[:-1].copy(), floats(world.rovers.size)
        example = found, world.rovers, world.pois, world.health.flags, everyone, settings
        call = callback(self._scenario.evaluation, loop, *example)
        return Joined(ours, call, settings, everyone, found, self.known, self.communication_range)

    @contextmanager
    def around_step(self, world: World) -> Iterator[None]:
        """Replaces the step's `world.evaluations`."""
        stepwise = self.function and not self.takes_paths
        if stepwise:
            self._pois = world.tables()[1].astype(float)  # the step's end may replace some
        yield
        if stepwise:
            self._rovers, size = world.tables()[0][:, :2].astype(float), world.rovers.size
            world.evaluations[:size] = self._call(world, self._rovers, self._pois, np.arange(size))
            if (world.health.flags & COMMUNICATION).any():
                assign_cut_off(self, world)

    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        return float(self._call(world, self._rovers, self._pois, known)[known == rover][0])

    def of_episode(self, world: World, paths: Floats, values: Floats) -> Doubles:
        """`paths` is (steps, 2, rovers). A function of one step is summed over them."""
        pois, everyone = world.tables()[1].astype(float), np.arange(world.rovers.size)
        pois[:, 2], places = values[: len(pois)], paths.swapaxes(1, 2).astype(float)
        if self.takes_paths:
            return self._call(world, places, pois, everyone)
        return np.sum([self._call(world, step, pois, everyone) for step in places], axis=0)

    def _call(self, world: World, places: Doubles, pois: Doubles, rovers: np.ndarray) -> Doubles:
        """Absent and dead rovers are left out, and get 0."""
        present, evaluations = world.health.flags[rovers] & GONE == 0, np.zeros(len(rovers))
        if self.function and len(numbers := rovers[present].astype(int)):
            scenario = as_record(self._scenario) if self._compiled else self._scenario
            extras = {"scenario": scenario, "numbers": numbers}
            there, walls = pois[:, 2] > 0, world.pois.walls  # the others are removed, or used up
            if "seen" in self._extras:
                table = walls.seen[numbers, : len(pois)] if walls.has_walls() else 1
                extras["seen"] = np.broadcast_to(table, (len(numbers), len(pois)))[:, there] > 0
            pois = pois[there]
            state = places.take(numbers, axis=-2), pois[:, :2].copy(), pois[:, 2].copy()
            found = self.function(*state, **{name: extras[name] for name in self._extras})
            rule = RULE.format(self._scenario.evaluation)
            evaluations[present] = users_numbers(found, numbers.shape, rule)
        return evaluations


class Joined(NamedTuple):
    """Our evaluation, which finds G and D for the record, and then a Numba function."""

    ours: Any
    call: Any
    settings: np.record
    everyone: Indices
    found: Floats
    known: Indices
    communication_range: float
    kind: int = -1

    @kernel
    def score_team(self, world: World) -> None:
        self.ours.score_team(world)
        ask(self, world, self.everyone)
        for rover in blocks(world.rovers.size):
            world.evaluations[rover] = self.found[rover]

    @kernel
    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        ask(self, world, known)
        return float(self.found[rover])


@kernel
def ask(joined: Joined, world: World, listed: Indices) -> None:
    joined.call(joined.found, world.rovers, world.pois, world.health.flags, listed, joined.settings)


@cache
def _loop_over(function: Any, extras: int) -> Any:
    """`UserEvaluation._call`, for Numba."""
    import numba

    taken, rule = 3 + extras, RULE.format(function.__name__)

    def loop(
        found: Floats, rovers: Points, pois: Points, flags: Ints, listed: Indices, settings: Any
    ) -> None:
        numbers, team, count = np.empty(len(listed), np.int64), np.empty((len(listed), 2)), 0
        for rover in listed:
            found[rover], numbers[count] = 0.0, rover
            team[count, 0], team[count, 1] = rovers.x[rover], rovers.y[rover]
            count += flags[rover] & GONE == 0
        places, values, kept = np.empty((pois.size, 2)), np.empty(pois.size), 0
        seen = np.empty((count, pois.size if taken > 5 else 0), np.bool_)
        for poi in range(pois.size):
            places[kept, 0], places[kept, 1], values[kept] = (
                pois.x[poi],
                pois.y[poi],
                pois.value[poi],
            )
            for place in range(count if taken > 5 else 0):
                seen[place, kept] = pois.walls.sees(numbers[place], poi)
            kept += pois.value[poi] > 0
        if count:
            state = team[:count], places[:kept], values[:kept], settings, numbers[:count].copy()
            given = function(*(*state, seen[:, :kept])[:taken])
            if len(given) != count:
                raise InputError(rule)
            for place in range(count):
                if not abs(given[place]) <= LARGEST_WEIGHT:
                    raise InputError(rule)
                found[numbers[place]] = given[place]

    return numba.njit(loop, error_model="numpy")
