"""`Scenario` feeds YAML files, both command lines, ROS parameters, help and the reference page."""

import math
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.faults import INJECTABLE, Event
from rover_coordination.settings.events import EVENTS
from rover_coordination.settings.files import locate, read_yaml
from rover_coordination.settings.values import (
    NAMESPACE,
    PATH,
    SWITCH,
    Kind,
    choice,
    entries,
    number,
    or_auto,
    several,
    text,
    whole,
)

FORMAT = 1
MOST_SCORE_ROWS = 20_000_000
GROUPS = WORLD, LEARNING, FAULTS, LIVE, OUTPUT = (
    "World",
    "Learning",
    "Faults",
    "Live swarm",
    "Output",
)
LENGTH = number(1e-3, 1e5)


def setting(group: str, default: str, kind: Kind, description: str) -> Any:
    return field(metadata={"group": group, "default": default, "kind": kind, "about": description})


# fmt: off
@dataclass(frozen=True, init=False)
class Scenario:
    """Checked settings: `Scenario(rovers=10, faults="actuator")`.

    `scenario=` names a shipped scenario, a YAML file or a run folder, which the other keywords beat.
    """

    rovers: int = setting(WORLD, "30", whole(1, 100_000), "Team size.")
    pois: int = setting(WORLD, "30", or_auto(whole(1, 100_000)),
        "Points of interest; auto is one per rover.")
    world_size: float = setting(WORLD, "75", or_auto(LENGTH),
        "Side of the square world in world units; auto keeps the paper's density of rovers.")
    steps: int = setting(WORLD, "3000", whole(2, 10**8), "Length of a trial.")
    window: int = setting(WORLD, "15", whole(2, 10**6),
        "Steps per score, POI turnover, gossip batch and generation of the paper's learner.")
    seed: int = setting(WORLD, "0", whole(0, 10**18), "Fixes every random choice.")
    trials: int = setting(WORLD, "1", whole(1, 10**6), "Offline trials. A live run is trial 0.")
    start: str = setting(WORLD, "centre", choice("centre", "scattered", "grid", center="centre"),
        "Where rovers start.")
    max_move: float = setting(WORLD, "3", LENGTH, "d_max: the longest move along each axis per step.")
    min_distance: float = setting(WORLD, "5", LENGTH,
        "delta_min: an observation from closer is worth no more.")
    sensor_range: float = setting(WORLD, "unlimited", number(1e-3, 1e6, unlimited=math.inf),
        "Nothing farther away is sensed or scored.")
    poi_value_min: float = setting(WORLD, "3", number(1e-6, 1e6), "Least value of a new POI.")
    poi_value_max: float = setting(WORLD, "5", number(1e-6, 1e6), "Greatest value of a new POI.")
    poi_turnover: float = setting(WORLD, "0.025", number(0, 1),
        "Chance that a POI is replaced after each window.")
    metres_per_unit: float = setting(WORLD, "1", number(1e-4, 1e3), "Scale of the world.")
    seconds_per_step: float = setting(WORLD, "1", number(0.05, 20), "Duration of a step.")

    learner: str = setting(LEARNING, "es", choice("es", "paper", "walk"),
        "Our evolution strategy, the 2006 algorithm, or a random walk. A policy brings its own.")
    evaluation: str = setting(LEARNING, "D", choice("D", "G", "random"), "What rovers learn from.")
    learning: bool = setting(LEARNING, "true", SWITCH, "false freezes the controllers.")
    policy: Path | None = setting(LEARNING, "", PATH, "A run folder whose controllers to start from.")
    gossip: bool = setting(LEARNING, "true", SWITCH, "es: neighbours share weights.")
    gossip_range: float = setting(LEARNING, "15", LENGTH, "How far gossip carries.")
    symmetry: bool = setting(LEARNING, "true", SWITCH, "es: the quadrants share their weights.")
    population: int = setting(LEARNING, "10", whole(1, 100), "paper: controllers per rover.")
    epsilon: float = setting(LEARNING, "0.1", number(0, 1), "paper: chance of a random parent.")
    mutation_scale: float = setting(LEARNING, "0.3", number(0, 100), "paper: Cauchy scale of mutations.")
    initial_scale: float = setting(LEARNING, "0.5", number(0, 100), "paper: Cauchy scale of first weights.")

    faults: tuple[str, ...] = setting(FAULTS, "none", several("fault", INJECTABLE),
        "Faults that strike at fault_step, all on the same rovers.")
    fault_step: int = setting(FAULTS, "auto", or_auto(whole(0, 10**8)), "auto is half of steps.")
    fault_fraction: float = setting(FAULTS, "0.6", number(0, 1), "Share of the team that is struck.")
    events: tuple[Event, ...] = setting(FAULTS, "", EVENTS,
        "Further faults by step. A live run records here what happened to it.")
    communication_range: float = setting(FAULTS, "4", LENGTH,
        "Under the communication fault, a rover's evaluation counts only rovers this close.")
    controller_noise: float = setting(FAULTS, "2", number(0, 100),
        "The controller fault adds a uniform number up to this to each output.")

    speed: float = setting(LIVE, "30", number(1e-3, 1e6, max=math.inf), "Multiple of real time.")
    autostart: bool = setting(LIVE, "true", SWITCH, "false waits for the start service.")
    rviz: bool | None = setting(LIVE, "auto", or_auto(SWITCH),
        "Open RViz; auto does where RViz and a display exist.")
    processes: int = setting(LIVE, "1", whole(1, 100), "How many processes the rover nodes share.")
    namespace: str = setting(LIVE, "", NAMESPACE, "Moves every node and topic of the swarm.")
    network: bool = setting(LIVE, "false", SWITCH,
        "true lets a simulated swarm reach other computers, as the shell's ROS variables say.")
    start_timeout: float = setting(LIVE, "120", number(1, 3600),
        "Seconds that the first step waits for every rover.")
    rover_timeout: float = setting(LIVE, "20", number(0.1, 3600),
        "Seconds that a step waits for a silent rover whose process still exists.")

    out: Path | None = setting(OUTPUT, "", PATH, "The run folder; by default a new one under runs/.")
    overwrite: bool = setting(OUTPUT, "false", SWITCH, "Replace results that are already in out.")
    threads: int | None = setting(OUTPUT, "auto", or_auto(whole(1, 1024)),
        "Offline threads; auto is one per core.")
    # fmt: on

    def __init__(self, /, **settings: Any) -> None:
        given = _parse_given(entries("setting", settings, NAMES))
        values = _DEFAULTS | _network_of(given.get("policy"), given) | given
        _derive(values)
        self.__dict__.update(values, _given=given)
        _check(self)

    def replace(self, /, **changes: Any) -> "Scenario":
        """A copy with some settings changed. Automatic values are worked out afresh."""
        return Scenario(**(self.__dict__["_given"] | entries("setting", changes, NAMES)))

    @property
    def windows(self) -> int:
        """Whole windows in a trial. Steps after the last one are run but not scored."""
        return self.steps // self.window

    @property
    def size(self) -> tuple[float, float]:
        """The arena's width and height in world units."""
        return self.world_size, self.world_size

    @property
    def origin(self) -> tuple[float, float]:
        """Where the arena's lower left corner is in the map frame, in metres."""
        return 0.0, 0.0

    @property
    def bound(self) -> float:
        """The expected G per window if every POI is always seen from `min_distance`."""
        return self.window * self.pois * self.mean_poi_value / self.min_distance**2

    @property
    def mean_poi_value(self) -> float:
        return (self.poi_value_min + self.poi_value_max) / 2

    @property
    def gossips(self) -> bool:
        return self.gossip and self.learning and self.learner not in ("paper", "walk")

    def as_plain(self, *groups: str) -> dict[str, Any]:
        """The settings of the given groups, as numbers, text and lists that read back the same."""
        chosen = [name for name, each in SETTINGS.items() if each.metadata["group"] in groups]
        plain = {name: _plain(name, getattr(self, name)) for name in chosen}
        if "fault_step" in plain and "fault_step" not in self.__dict__["_given"] and not self.faults:
            plain["fault_step"] = "auto"
        return plain


SETTINGS: dict[str, Field[Any]] = {each.name: each for each in fields(Scenario)}
NAMES = ["scenario", *SETTINGS]
SCENARIO_HELP = "A shipped scenario's name, a YAML file of `name: value` lines, or a run folder."
_DEFAULTS = {
    name: each.metadata["kind"].parse(name, each.metadata["default"])
    for name, each in SETTINGS.items()
}


def describe(name: str) -> str:
    about = SETTINGS[name].metadata
    return f"{about['about']} Takes {about['kind'].valid}."


def _plain(name: str, value: Any) -> Any:
    if name == "events":
        return [event._asdict() | {"rovers": list(event.rovers)} for event in value]
    if name == "faults":
        return ",".join(value) or "none"
    if value == math.inf:
        return "max" if name == "speed" else "unlimited"
    if value is None:
        return SETTINGS[name].metadata["default"]
    return str(value) if isinstance(value, Path) else value


def _parse_given(typed: dict[str, Any]) -> dict[str, Any]:
    source = text("scenario", typed.pop("scenario", None) or "")
    given = _read_scenario(locate("scenario", source, "scenarios")) if source else {}
    for name, value in typed.items():
        about = SETTINGS[name].metadata
        unset = value is None and "auto" not in about["kind"].valid
        given[name] = _DEFAULTS[name] if unset else about["kind"].parse(name, value)
    return given


def _read_scenario(path: Path) -> dict[str, Any]:
    """Paths in a file count from the file's folder."""
    path = path / "scenario.yaml" if path.is_dir() else path
    content = read_yaml(path)
    try:
        typed = entries("setting", content, [*SETTINGS, "format"])
        if whole(1, 10**6).parse("format", typed.pop("format", FORMAT)) > FORMAT:
            raise InputError("its format is from a newer rover_coordination")
        for name, value in typed.items():
            if SETTINGS[name].metadata["kind"] is PATH and text(name, value):
                typed[name] = path.parent / Path(value).expanduser()
        return _parse_given(typed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _network_of(policy: Path | None, given: dict[str, Any]) -> dict[str, Any]:
    """The settings that a policy's controllers were made with, unless all of them are given."""
    names = {"learner", "symmetry"}
    if policy is None or names <= set(given) or not (policy / "scenario.yaml").is_file():
        return {}
    return {name: value for name, value in _read_scenario(policy).items() if name in names}


def _derive(values: dict[str, Any]) -> None:
    automatic = {
        "pois": values["rovers"],
        "world_size": 75 * math.sqrt(values["rovers"] / 30),
        "fault_step": values["steps"] // 2,
    }
    values.update({name: value for name, value in automatic.items() if values[name] is None})


def _check(scenario: Scenario) -> None:
    s, last = scenario, scenario.steps - 1
    if s.steps < s.window:
        raise InputError(f"steps must be at least one window ({s.window}), not {s.steps}")
    if s.fault_step > last:
        raise InputError(f"fault_step {s.fault_step} is past the end; choose from 0 to {last}")
    if s.poi_value_min > s.poi_value_max:
        raise InputError(
            f"poi_value_min ({s.poi_value_min:g}) exceeds poi_value_max ({s.poi_value_max:g})"
        )
    if s.trials * s.windows > MOST_SCORE_ROWS:
        raise InputError(
            f"trials x steps / window gives {s.trials * s.windows:,} scores; "
            f"the limit is {MOST_SCORE_ROWS:,}"
        )
    for event in s.events:
        if event.step > last:
            raise InputError(f"an event at step {event.step} is past the end; choose from 0 to {last}")
        if max(event.rovers, default=0) >= s.rovers:
            raise InputError(f"an event names rover {max(event.rovers)}; choose from 0 to {s.rovers - 1}")
