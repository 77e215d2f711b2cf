"""The field's benchmark: each window is an episode, which begins from the start again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.agents.agent import Briefing
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.episode import Episode, begin_episode
from rover_coordination.sim.user_evaluation import UserEvaluation
from rover_coordination.simd import entry
from rover_coordination.tasks.task import Task

# What a checkpoint in the middle of an episode must hold.
PROGRESS = (
    "values",
    "scored",
    "imagined",
    "team",
    "differences",
    "evaluations",
    "paths",
    "steps_done",
)

_begin_episode = entry(begin_episode)


class EpisodicTask(Task):
    compiled = True

    def __init__(
        self, scenario: Scenario, trial: int, traced: bool, resumed: Path | None = None
    ) -> None:
        super().__init__(scenario, trial, traced)
        self.begin_episode()

    def create_evaluations(self) -> tuple[Any, UserEvaluation]:
        return Episode.create(self.scenario, self.world), UserEvaluation(self.scenario)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """A user's evaluation of whole paths comes at the episode's last step."""
        with super().evaluating():
            yield
        episode, world, users = self.evaluation, self.world, self.user_evaluation
        if users.takes_paths:
            ended = episode.steps_done[0] == self.scenario.window
            found = users.of_episode(world, episode.paths, episode.values) if ended else 0
            world.evaluations[: world.rovers.size] = found

    @property
    def next_stop(self) -> int:
        window = self.scenario.window
        return min(super().next_stop, (self.step // window + 1) * window)

    def begin_episode(self) -> None:
        _begin_episode(self.evaluation, self.world, self.record, self.step)

    def passed(self, steps: int) -> None:
        super().passed(steps)
        if self.step % self.scenario.window == 0 and not self.finished:
            self.begin_episode()

    def briefing(self) -> Briefing:
        return Briefing(episode=self.step // self.scenario.window)

    def captions(self) -> tuple[str, list[str], list[str], list[str]]:
        return f"episode {self.briefing().episode}", [], [], []

    def extras(self) -> dict[str, Any]:
        return {name: getattr(self.evaluation, name).tolist() for name in PROGRESS}

    def take_extras(self, extras: dict[str, Any]) -> None:
        for name in PROGRESS:
            np.copyto(getattr(self.evaluation, name), extras[name])
