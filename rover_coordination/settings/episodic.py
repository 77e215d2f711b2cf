"""What the episodic task and coevolution add to the other settings, and ask of them."""

import math
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.settings.places import MOST_POIS
from rover_coordination.settings.values import Kind, items, whole

SCORINGS = ("sum", "best", "final", "first")
FALLOFFS = ("square", "linear", "closest", "none")
# What other tasks do. Another value is refused there, since it would have no effect.
USUAL = dict(scoring="best", falloff="square", start_spread=0, redraw=(), suggestions=())
MOST_NUMBERS = 100_000_000  # in an episode's counterfactuals, its paths, or the populations


def _suggestions(name: str, value: Any) -> tuple[tuple[int, ...], ...]:
    if isinstance(value, str) and value.strip().lower() == "auto":
        return ()
    poi = whole(0, MOST_POIS - 1)
    listed = (items(name, own) for own in items(name, value))
    return tuple(tuple(poi.parse(f"a POI in {name}", each) for each in own) for own in listed)


SUGGESTIONS = Kind(
    _suggestions,
    "a list with a list of POIs' numbers for each rover, or auto",
    lambda listed: list(map(list, listed)) or "auto",
)


def derive(values: dict[str, Any], given: dict[str, Any]) -> None:
    """`generations` is another way to give `steps`, and only whole episodes are played."""
    if values["learner"] == "ccea":
        values["task"] = given.get("task", "episodic")
        values["learning"] = given.get("learning", values["policy"] is None)
    episodic, window = values["task"] == "episodic", values["window"]
    if generations := given.pop("generations", None):
        steps = whole(2, 10**8).parse("generations x window", generations * window)
        given["steps"] = values["steps"] = steps
    values["generations"] = None
    if episodic:
        values["steps"] = values["steps"] // window * window or values["steps"]
        values["poi_turnover"] = given.get("poi_turnover", 0.0)
    elif unused := [name for name, usual in USUAL.items() if values[name] != usual]:
        raise InputError(f"{unused[0]} is for task:=episodic")
    elif values["evaluation"] == "CFL":
        raise InputError("evaluation:=CFL is for task:=episodic")
    elif values["learner"] == "ccea" and values["learning"]:
        raise InputError("learner:=ccea learns only in task:=episodic; here it needs a policy")


def own_rules(listed: tuple[Any, ...], task: Any) -> tuple[tuple[float, float], ...]:
    """The coupling and radius of each listed POI, if any has its own."""
    if all(len(poi) == 3 for poi in listed):
        return ()
    if task != "episodic":
        raise InputError("POIs have a coupling or radius of their own only in task:=episodic")
    return tuple(poi[3:] or (0, 0.0) for poi in listed)


def check(s: Any) -> None:
    most = max(coupling for coupling, _ in s.poi_rules)
    evolving = s.evolves
    teams = s.population if evolving else 1
    sizes = most * s.pois, 2 * teams * s.window, 22 * teams * s.hidden_units * evolving
    problems = [
        (most > s.rovers, f"a POI's coupling ({most}) exceeds rovers ({s.rovers})"),
        (s.poi_turnover, "an episode's POIs stay put; for new ones in each, use redraw:=pois"),
        (s.places and "pois" in s.redraw, "redraw:=pois needs random POIs, and pois lists them"),
        (s.physical and s.start_spread, "robots start on a grid, with no start_spread"),
        (s.map, "task:=episodic takes no map"),
        (
            "communication" in s.faults,
            "an episode is scored for the whole team, so task:=episodic has no communication fault",
        ),
        (
            s.suggestions and len(s.suggestions) != s.rovers,
            f"suggestions needs a list of POIs for each of the {s.rovers} rovers",
        ),
        (
            any(poi >= s.pois for own in s.suggestions for poi in own),
            f"suggestions names a POI that is not there; choose from 0 to {s.pois - 1}",
        ),
        (
            s.evaluation == "CFL" and "pois" in s.redraw and s.poi_value_min < s.poi_value_max,
            "CFL's suggestions go by the POIs' values, which redraw:=pois changes",
        ),
        (evolving and s.population < 2, "learner:=ccea needs a population of at least 2"),
        (
            evolving and s.physical,
            "learner:=ccea trains ideal rovers; give the robots a trained team with policy:=",
        ),
        (
            s.rovers * max(sizes) > MOST_NUMBERS,
            f"this episode needs over {MOST_NUMBERS:,} numbers in memory; lower rovers, pois, "
            "window, population or hidden_units",
        ),
    ]
    for wrong, message in problems:
        if wrong:
            raise InputError(message)


def bound(s: Any) -> float:
    """G if every POI is seen from `min_distance`, and each random one has the greatest value."""
    delta = math.pow(s.min_distance, {"linear": 1, "none": 0}.get(s.falloff, 2))
    value = s.mean_poi_value if s.places else s.poi_value_max
    return float((s.window if s.scoring == "sum" else 1) * s.pois * value / delta)
