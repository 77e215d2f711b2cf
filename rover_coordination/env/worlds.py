"""Independent worlds that step together, with actions that a caller chooses."""

import os
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rover_coordination.errors import InputError
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import whole
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.simd.handles import Table
from rover_coordination.training.engine import Trial
from rover_coordination.training.steps import Exchange, carry_out
from rover_coordination.training.threads import cores

MOST_WORLDS, MOST_POINTS = 65_536, 5_000_000
PAIRS_PER_THREAD = 100_000  # less work than this is done before another thread wakes


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, and so needs its own."""
    return ThreadPoolExecutor(1024)


class Worlds:
    """Each plays the trials of its seed in turn. An episode is a trial, or for `episodic` a window."""

    def __init__(self, count: int, settings: dict[str, Any]) -> None:
        for name in {"learner", "policy"} & set(settings):
            raise InputError(
                f"{name} has no use here: the environment's caller chooses the actions"
            )
        if Scenario(**settings).task not in ("observation", "episodic"):
            raise InputError("there is no environment for that task; for ordered, see amfl.Episode")
        self.scenario = s = Scenario(**settings, learner="walk", policy=None)
        most = min(MOST_WORLDS, MOST_POINTS // (s.rovers + s.pois))
        self.count = count = whole(1, most).parse("num_envs", count)
        self.exchange = Exchange.create(count, s.rovers, s.pois)
        self.trials: list[Trial] = []
        self._table = Table()
        self.step, self._end, self._trial_number = 0, 0, 0
        self._seeded = self._with_seeds(s.seed if s.gives("seed") else None)
        useful = count * s.rovers * (s.rovers + s.pois) // PAIRS_PER_THREAD
        threads = max(1, min(s.threads or cores(), count, useful))
        self._shares = list(pairwise(count * n // threads for n in range(threads + 1)))

    def spaces(self, *shape: int) -> tuple[Box, Box]:
        """Of observations and of actions, for rovers in an array of this shape."""
        return Box(0, np.inf, (*shape, SENSORS)), Box(-1, 1, (*shape, 2))

    def state_space(self) -> Box:
        return Box(-np.inf, np.inf, (self.exchange.states[0].size,))

    @property
    def over(self) -> bool:
        return self.step == self._end

    def _with_seeds(self, seed: Any) -> list[Scenario | None]:
        """Each world's scenario, if it has a seed. One seed counts up from world to world."""
        seeds = seed
        if not np.ndim(seed):
            first = None if seed is None else self.scenario.replace(seed=seed).seed
            seeds = [None if first is None else first + n for n in range(self.count)]
        if len(seeds) != self.count:
            raise InputError(f"give one seed, or one for each of the {self.count} worlds")
        return [None if each is None else self.scenario.replace(seed=each) for each in seeds]

    def _begin_trials(self) -> None:
        """A world without a seed plays a trial at random, so that its copies play other ones."""
        self.trials = [
            Trial(seeded, self._trial_number)
            if seeded
            else Trial(self.scenario, secrets.randbits(64))
            for seeded in self._seeded
        ]
        self._table.fill((*trial.parts, self.exchange) for trial in self.trials)
        self._stops = np.zeros(self.count, int)
        self._trial_number += 1

    def reset(self, seed: int | Sequence[int | None] | None = None) -> None:
        scenario = self.scenario
        if seed is not None:
            self._seeded, self._trial_number, self._end = self._with_seeds(seed), 0, 0
        self.step = self._end % scenario.steps
        if self.step:
            for trial in self.trials:
                trial.task.passed(self.step - trial.task.step)
        else:
            self._begin_trials()
        self._end = self.step + (scenario.window if scenario.task == "episodic" else scenario.steps)
        self._begin_step()

    def advance(self, actions: Any) -> None:
        self._take(actions)
        eventful = self._next_stop == self.step + 1
        if self.trials[0].task.user_evaluation.function:
            with ExitStack() as stack:
                for trial in self.trials:
                    stack.enter_context(trial.task.evaluating())
                self._carry_out(True, not eventful)
            for rewards, trial in zip(self.exchange.rewards, self.trials, strict=True):
                rewards[:] = trial.task.world.evaluations[: len(rewards)]
        else:
            self._carry_out(True, not eventful)
        self.step += 1
        if eventful:
            self._begin_step()

    def _take(self, actions: Any) -> None:
        with suppress(TypeError, ValueError):
            chosen = np.asarray(actions, np.float32)
            if chosen.shape == self.exchange.actions.shape and np.isfinite(chosen).all():
                self.exchange.actions[:] = chosen
                return
        shape = self.exchange.actions.shape
        raise InputError(f"each action must be two finite numbers, which makes a shape of {shape}")

    def _begin_step(self) -> None:
        """Faults strike before the rovers sense."""
        for number in np.flatnonzero(self._stops <= self.step):
            task = self.trials[number].task
            task.step = self.step
            task.begin_step()
            self._stops[number] = task.schedule.next_step
        self._next_stop = int(self._stops.min())
        self._carry_out(False, True)

    def _carry_out(self, move: bool, sense: bool) -> None:
        own, *others = ((self._table, *share, self.step, move, sense) for share in self._shares)
        jobs = [_helpers(os.getpid()).submit(carry_out, *share) for share in others]
        try:
            carry_out(*own)
        finally:
            for job in jobs:
                job.result()

    def states(self) -> np.ndarray:
        if not self.trials:
            raise InputError("there is no state before the first episode; call reset")
        return self.exchange.states.reshape(self.count, -1).copy()
