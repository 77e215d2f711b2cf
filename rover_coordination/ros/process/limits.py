"""What a live swarm can be asked for."""

from rover_coordination.errors import InputError
from rover_coordination.settings.rules import check_resolution
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import whole

MOST_ROVERS, MOST_POIS = 500, 5000


def check_live(scenario: Scenario) -> None:
    check_resolution(scenario)
    for name, most in (("rovers", MOST_ROVERS), ("pois", MOST_POIS), ("trials", 1)):
        if getattr(scenario, name) > most:
            raise InputError(f"{name} must be at most {most} in a live swarm; use `rovers run`")
    if scenario.evolves:
        raise InputError(
            "learner:=ccea learns offline: train with `rovers run out:=team`, and give policy:=team "
            "here, with learning:=false"
        )
    if scenario.backend == "real" and scenario.out and scenario.out == scenario.policy:
        raise InputError("out must differ from policy, which a respawned node reads again")


def rover_number(scenario: Scenario, number: object) -> int:
    if number is None:
        raise InputError(f"say which rover this is: number:=0 to {scenario.rovers - 1}")
    return int(whole(0, scenario.rovers - 1).parse("number", number))
