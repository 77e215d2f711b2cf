"""The processes of a live swarm. The launch files and `rovers swarm` start what is listed here."""

import os
import sys
from typing import NamedTuple

from rover_coordination.errors import InputError
from rover_coordination.live import rviz
from rover_coordination.live.installation import require_ros
from rover_coordination.live.isolation import confine, reserve
from rover_coordination.results.folder import claim, read_policy
from rover_coordination.settings.scenario import Scenario

MOST_ROVERS, MOST_POIS = 500, 5000
LAUNCHER = "ROVERS_LAUNCHER"  # the process id of the launcher, without which nodes do not live on
_reservations = []


class Process(NamedTuple):
    name: str
    command: list[str]
    environment: dict[str, str]
    essential: bool = False  # the run ends when this process does


def check_live(scenario: Scenario) -> None:
    for name, most in (("rovers", MOST_ROVERS), ("pois", MOST_POIS), ("trials", 1)):
        if getattr(scenario, name) > most:
            raise InputError(f"{name} must be at most {most} in a live swarm; use `rovers run`")


def plan(settings: dict[str, str]) -> list[Process]:
    """Check the settings, reserve the namespace for this process's life, and make the run folder."""
    scenario = Scenario(**settings)
    check_live(scenario)
    read_policy(scenario)
    require_ros()
    with_rviz = rviz.wanted(scenario)
    _reservations.append(reserve(scenario.namespace, "swarm"))
    reserve(scenario.namespace, "world").close()
    folder = claim(scenario.out, scenario.overwrite)
    settings = settings | {"out": str(folder)}
    environment = os.environ | {LAUNCHER: str(os.getpid()), "OPENBLAS_NUM_THREADS": "1"}
    if not scenario.network:
        confine(environment)

    def process(name: str, nodes: list[str], essential: bool = False) -> Process:
        command = [sys.executable, "-m", "rover_coordination.nodes", ",".join(nodes)]
        command += [f"{setting}:={value}" for setting, value in settings.items()]
        return Process(name, command, environment, essential)

    count = min(scenario.processes, scenario.rovers)
    rovers = [f"rover_{number}" for number in range(scenario.rovers)]
    return [
        process("world", ["world", "simulator"], essential=True),
        *(process(f"rovers_{share}", rovers[share::count]) for share in range(count)),
        *([Process("rviz", rviz.command(scenario, folder), environment)] if with_rviz else []),
    ]
