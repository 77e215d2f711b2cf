"""One world behind PettingZoo's parallel API."""

from typing import Any, ClassVar

import numpy as np
from pettingzoo import ParallelEnv

from rover_coordination.env.worlds import Worlds
from rover_coordination.errors import InputError, unknown
from rover_coordination.settings.scenario import Scenario
from rover_coordination.views.frame import FrameMaker

type Step = tuple[
    dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Any]
]


class RoverEnv(ParallelEnv[str, Any, Any]):
    """Observations are the eight sensors. An action is (ahead, left), as shares of `max_move`.

    The reward is the scenario's evaluation for the step. `reset(seed=s)` gives the first episode of
    seed s, and each later `reset()` gives the next.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "rover_coordination_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 20,
    }

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self._worlds = worlds = Worlds(1, settings)
        self.render_mode, self.agents = render_mode, list[str]()
        self.possible_agents = [f"rover_{number}" for number in range(worlds.scenario.rovers)]
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            self.observation_spaces[agent], self.action_spaces[agent] = worlds.spaces()
        self.state_space = worlds.state_space()
        self._picture: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_picture": None}

    @property
    def scenario(self) -> Scenario:
        """With the seed of the episode under way."""
        trials = self._worlds.trials
        return trials[0].task.scenario if trials else self._worlds.scenario

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self._worlds.reset(seed)
        self._frames = FrameMaker(self.scenario, self._worlds.trials[0].task.world)
        self.agents = list(self.possible_agents)
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> Step:
        """A rover without an action stays put. Each info holds the step's G and the rover's D."""
        agents, told = self.agents, self._worlds.exchange
        if not agents:
            raise InputError("the episode is over or has not begun; call reset")
        if not actions.keys() <= self.action_spaces.keys():
            raise unknown("agent", (actions.keys() - self.action_spaces.keys()).pop(), agents)
        self._worlds.advance([[actions.get(agent, (0, 0)) for agent in agents]])
        team, over = float(told.team_scores[0]), self._worlds.over
        rewards = dict(zip(agents, told.rewards[0].tolist(), strict=True))
        differences = zip(agents, told.differences[0].tolist(), strict=True)
        infos = {agent: {"G": team, "D": own} for agent, own in differences}
        self.agents = [] if over else agents
        if self.render_mode:
            self._frames.note_step()
        if self.render_mode == "human":
            self.render()
        flags = dict.fromkeys(agents, False), dict.fromkeys(agents, over)
        return self._observations(), rewards, *flags, infos

    def _observations(self) -> dict[str, Any]:
        observations = self._worlds.exchange.observations[0].copy()
        return dict(zip(self.possible_agents, observations, strict=True))

    def state(self) -> np.ndarray:
        """Each rover's x, y and heading, then each POI's x, y and value."""
        return self._worlds.states()[0]

    def render(self) -> np.ndarray | None:
        if self.render_mode is None:
            return None
        if not self._worlds.trials:
            raise InputError("there is nothing to draw before the first episode; call reset")
        from rover_coordination.views.picture import offscreen, window

        self._picture = self._picture or (
            window("rovers") if self.render_mode == "human" else offscreen(800)
        )
        step, scenario = self._worlds.step, self.scenario
        scores = self._worlds.trials[0].task.record.windows[: scenario.windows_by(step), 0]
        self._picture.paint(self._frames.frame(step, "", scores, scenario.events))
        self._picture.figure.canvas.flush_events()
        return np.array(self._picture.image()) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        if self._picture and self.render_mode == "human":
            import matplotlib.pyplot as plt

            plt.close(self._picture.figure)
        self._picture = None
