"""The tasks, agents and backends that settings can name. Their code is imported only when it runs."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from rover_coordination.settings import episodic, ordered
from rover_coordination.settings.plugins import Plugin


class TaskEntry(NamedTuple):
    home: str = ""
    learner: str | None = None  # the only one that can do it
    episodes: bool = False  # G is the share of episodes won, and rovers report at every step
    steerable: bool = True  # POIs may be added and removed during a run
    files: tuple[str, ...] = ()  # that it adds to a run folder
    events: tuple[str, ...] = ()  # kinds that befall its world, and not rovers
    policy_file: str = "controllers.npz"
    policy_settings: Callable[[Path], dict[str, Any]] = lambda policy: {}
    check: Callable[[Any], None] = lambda scenario: None


class Entry(NamedTuple):
    home: str
    gossips: bool = False
    sensors: str = "paper"  # what `sensors: auto` means for this agent
    central: bool = False  # it takes orders, which are made knowing every rover's faults


TASKS = {
    "observation": TaskEntry("tasks.observation:ObservationTask"),
    "episodic": TaskEntry("tasks.episodic:EpisodicTask", steerable=False, check=episodic.check),
    "ordered": TaskEntry(
        "tasks.ordered:OrderedTask",
        learner="amfl",
        episodes=True,
        steerable=False,
        files=("episodes.csv", ordered.TEAM_FILE),
        events=("sticky", "one_sided", "inject", "searching"),
        policy_file=ordered.TEAM_FILE,
        policy_settings=ordered.team_settings,
        check=ordered.check,
    ),
}
AGENTS = {
    "es": Entry("agents.es:EvolutionStrategy", gossips=True, sensors="difference"),
    "paper": Entry("agents.paper:PaperLearner"),
    "ccea": Entry("agents.network:Network"),
    "walk": Entry("agents.walk:RandomWalk"),
    "still": Entry("agents.walk:Still"),
    "rule": Entry("agents.rule:HandRule", sensors="difference"),
    "planner": Entry("agents.planner:Planner", central=True),
    "amfl": Entry("agents.hierarchy:Hierarchy"),
}
SENSES = {
    "paper": Entry("agents.sensorimotor:PaperSensors"),
    "difference": Entry("sim.difference_sensing:DifferenceSensors"),
    "orders": Entry("agents.planner:Orders"),
}
PHYSICS = {
    "mujoco": Entry("ros.backends.physics:Mujoco"),
    "gazebo": Entry("ros.backends.physics:Gazebo"),
}
BACKENDS = {
    "sim": Entry("ros.backends.sim:Simulated"),
    "real": Entry("ros.backends.real:Real"),
    **PHYSICS,
}


def load(registry: Mapping[str, Entry | TaskEntry], choice: str | Plugin) -> Any:
    """The class that a setting names: one of ours, or one in the user's file."""
    if isinstance(choice, Plugin):
        return choice.load()
    module, name = registry[choice].home.split(":")
    return getattr(import_module(f"rover_coordination.{module}"), name)


def labelled(learner: object) -> str:
    """An agent's name, as it is shown beside its results."""
    central = AGENTS.get(str(learner), Entry("")).central
    return f"{learner} (central, told who has failed)" if central else str(learner)
