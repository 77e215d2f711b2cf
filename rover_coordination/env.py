"""The rover problem as a PettingZoo parallel environment, on the engine's own kernels."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from rover_coordination.agents.sensorimotor import Sensorimotor, View
from rover_coordination.errors import InputError, unknown
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.record import Record, score_step
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.sim.world import World
from rover_coordination.simd import compiled_for, entry
from rover_coordination.training.engine import Trial
from rover_coordination.views.frame import FrameMaker

type Step = tuple[
    dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Any]
]


@entry
def carry_out(
    world: World,
    evaluation: Any,
    record: Record,
    motor: Sensorimotor,
    drive: Any,
    step: int,
    move: bool,
    sense: bool,
) -> None:
    """A step whose outputs the caller chose, and the sensing for the next, in one call."""
    if move:
        motor.command(step)
        drive.move(world.rovers, motor.moves, step)
        score_step(world, evaluation, record, step)
    if sense:
        view = View(world.rovers, world.pois, world.faults, world.evaluations)
        motor.sense(view, view, step + move)


class RoverEnv(ParallelEnv[str, Any, Any]):
    """Observations are the eight sensors. An action is (ahead, left), as shares of `max_move`.

    The reward is the scenario's evaluation for the step. `reset(seed=s)` gives trial 0 of seed s,
    and each later `reset()` gives the next trial.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "name": "rover_coordination_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 20,
    }

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        for name in {"learner", "policy"} & set(settings):
            raise InputError(
                f"{name} has no use here: the environment's caller chooses the actions"
            )
        if Scenario(**settings).task != "observation":
            raise InputError("there is no environment for that task; for ordered, see amfl.Episode")
        self.scenario = scenario = Scenario(**settings, learner="walk", policy=None)
        self.render_mode, self.agents = render_mode, list[str]()
        self.possible_agents = [f"rover_{number}" for number in range(scenario.rovers)]
        agents, self._episodes = self.possible_agents, 0
        self.observation_spaces = {agent: Box(0, np.inf, (SENSORS,)) for agent in agents}
        self.action_spaces = {agent: Box(-1, 1, (2,)) for agent in agents}
        self.state_space = Box(-np.inf, np.inf, (3 * (scenario.rovers + scenario.poi_slots),))
        self._picture: Any = None

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self.scenario, self._episodes = self.scenario.replace(seed=seed), 0
        trial = Trial(self.scenario, self._episodes)
        self._task, self._motor, world = trial.task, trial.rovers.motor, trial.task.world
        self._parts = world, trial.task.evaluation, trial.task.record, self._motor, trial.drive
        self._carry_out = compiled_for(carry_out, *self._parts, 0, True, True)
        self._frames = FrameMaker(self.scenario, world)
        self._begin_step()
        self.agents, self._episodes = list(self.possible_agents), self._episodes + 1
        return self._observations(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> Step:
        """A rover without an action stays put. Each info holds the step's G and the rover's D."""
        agents = self.agents
        if not agents:
            raise InputError("the episode is over or has not begun; call reset")
        if not actions.keys() <= self.action_spaces.keys():
            raise unknown("agent", (actions.keys() - self.action_spaces.keys()).pop(), agents)
        try:
            chosen = np.array([actions.get(agent, (0, 0)) for agent in agents], np.float32)
        except (TypeError, ValueError):
            chosen = np.zeros(0, np.float32)
        if chosen.shape != (len(agents), 2) or not np.isfinite(chosen).all():
            raise InputError("each action must be two finite numbers")
        task = self._task
        self._motor.outputs[:, : len(agents)] = 0.5 + 0.5 * chosen.T
        eventful = task.schedule.next_step == task.step + 1
        with task.scoring():
            self._carry_out(*self._parts, task.step, True, not eventful)
        if eventful:
            self._begin_step()
        scores, over = task.world.scores, task.finished
        rewards = dict(zip(agents, task.world.evaluations.tolist(), strict=False))
        team, differences = float(scores.team[0]), scores.difference.tolist()
        infos = {
            agent: {"G": team, "D": own} for agent, own in zip(agents, differences, strict=False)
        }
        self.agents = [] if over else agents
        if self.render_mode:
            self._frames.note_step()
        if self.render_mode == "human":
            self.render()
        return (
            self._observations(),
            rewards,
            dict.fromkeys(agents, False),
            dict.fromkeys(agents, over),
            infos,
        )

    def _begin_step(self) -> None:
        """Faults strike before the rovers sense."""
        self._task.begin_step()
        self._carry_out(*self._parts, self._task.step, False, True)

    def _observations(self) -> dict[str, Any]:
        return dict(zip(self.possible_agents, self._motor.sensors.T.copy(), strict=False))

    def state(self) -> np.ndarray:
        """Each rover's x, y and heading, then each POI's x, y and value."""
        return np.concatenate(self._task.world.tables(), axis=None)

    def render(self) -> np.ndarray | None:
        if self.render_mode is None:
            return None
        from rover_coordination.views.picture import offscreen, window

        self._picture = self._picture or (
            window("rovers") if self.render_mode == "human" else offscreen(800)
        )
        task = self._task
        self._picture.paint(
            self._frames.frame(task.step, "", task.scores[:, 0], self.scenario.events)
        )
        self._picture.figure.canvas.flush_events()
        return np.array(self._picture.image()) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        if self._picture and self.render_mode == "human":
            import matplotlib.pyplot as plt

            plt.close(self._picture.figure)
        self._picture = None


def parallel_env(**settings: Any) -> RoverEnv:
    """Takes any setting of the world, the faults or the robots, `evaluation`, and `render_mode`."""
    return RoverEnv(**settings)
