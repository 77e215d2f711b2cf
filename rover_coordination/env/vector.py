"""Many worlds behind Gymnasium's vector API."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rover_coordination.env.worlds import Worlds
from rover_coordination.errors import InputError


class RoverVectorEnv(VectorEnv[Any, Any, Any]):
    """Observations, actions, rewards and both flags are shaped (num_envs, rovers, ...).

    All episodes end at the same step. The step after that resets, and ignores its actions.
    With `reset(seed=s)`, world n plays as `parallel_env` does with the seed s + n.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(self, num_envs: int, **settings: Any) -> None:
        self._worlds = worlds = Worlds(num_envs, settings)
        self.num_envs, self.scenario = worlds.count, worlds.scenario
        self.single_observation_space, self.single_action_space = worlds.spaces(
            self.scenario.rovers
        )
        self.single_state_space = worlds.state_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.state_space = batch_space(self.single_state_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Any = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError("the worlds step together, so they can only be reset together")
        self._worlds.reset(seed)
        return self._worlds.exchange.observations.copy(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """The info holds the step's `G` per world and `D` per rover."""
        worlds, told = self._worlds, self._worlds.exchange
        if not worlds.trials:
            raise InputError("no episode has begun; call reset")
        scores: tuple[Any, ...] = told.rewards, told.team_scores, told.differences
        if worlds.over:
            worlds.reset()
            rewards, team, differences = map(np.zeros_like, scores)
        else:
            worlds.advance(actions)
            rewards, team, differences = map(np.copy, scores)
        flags = np.zeros(rewards.shape, bool), np.full(rewards.shape, worlds.over)
        return told.observations.copy(), rewards, *flags, {"G": team, "D": differences}

    def state(self) -> np.ndarray:
        """Per world: each rover's x, y and heading, then each POI's x, y and value."""
        return self._worlds.states()
