"""`Scenario` feeds YAML files, both command lines, ROS parameters, help and the reference page."""

import copy
from collections.abc import Iterable
from dataclasses import Field, dataclass, fields
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.faults import Event
from rover_coordination.settings import episodic, groups, rules, table
from rover_coordination.settings.files import locate, parse_yaml, read_yaml, shipped
from rover_coordination.settings.parameters import world_settings
from rover_coordination.settings.places import plain_place
from rover_coordination.settings.plugins import Plugin
from rover_coordination.settings.poi_events import MOST_ADDED, poi_changes
from rover_coordination.settings.registry import TASKS
from rover_coordination.settings.robots import Profile
from rover_coordination.settings.stored import FORMAT_1, stored_sensors
from rover_coordination.settings.values import FOLDER, PATH, entries, text, whole

FORMAT = 2


@dataclass(frozen=True, init=False, eq=False)
class Scenario(
    groups.OutputSettings, groups.FaultSettings, groups.LearningSettings, groups.LiveSettings
):
    """Checked settings: `Scenario(rovers=10, faults="actuator")`.

    `scenario=` names a shipped scenario, a YAML file or a run folder, which the other keywords beat.
    """

    def __init__(self, /, **settings: Any) -> None:
        typed = entries("setting", settings, NAMES)
        source, task = typed.pop("scenario", None), str(typed.get("task")).strip().lower()
        given = _read(
            "scenario", task if source is None and task in shipped("scenarios") else source
        )
        fleet = _read("fleet", typed.pop("fleet", None))
        if fleet.get("robots"):
            given.pop("rovers", None)  # the list of robots says how many there are
        if "steps" in typed:
            given.pop("generations", None)
        given |= fleet | _parse(typed)
        if "steps" in typed and given.get("generations"):
            raise InputError("give either steps or generations")
        brought = _network_of(given.get("policy"), given)
        # Robots would otherwise get a world of their own size, with a POI each.
        given = {name: brought[name] for name in ("pois", "world_size") if name in brought} | given
        values = _DEFAULTS | brought | given
        rules.pair_task_and_learner(values, given)
        if values["policy"] and values["task"] in TASKS and not (source and Path(source).is_dir()):
            given |= (fixed := TASKS[values["task"]].policy_settings(values["policy"]))
            values |= fixed
        values["sensors"] = values["sensors"] or stored_sensors(values)
        rules.derive(values, given)
        self.__dict__.update(values, _given=given)
        rules.check(self, self, self)

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        return self.places, self.own_rules, *(getattr(self, name) for name in SETTINGS)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._values == other._values

    def __hash__(self) -> int:
        return hash(self._values)

    def replace(self, /, **changes: Any) -> "Scenario":
        """A copy with some settings changed. Automatic values are worked out afresh."""
        given, changes = dict(self.__dict__["_given"]), entries("setting", changes, NAMES)
        if changes.get("generations"):
            given.pop("steps", None)
        return Scenario(**{"scenario": ""} | given | changes)

    def gives(self, name: str) -> bool:
        """Whether a setting was typed or is in a file, and is not just the default."""
        return name in self.__dict__["_given"]

    def steerable(self) -> "Scenario":
        """A copy with room for the POIs that an operator may add. Scores do not depend on that."""
        roomy = copy.copy(self)
        roomy.__dict__["poi_slots"] = self.pois + MOST_ADDED * self.task_entry.steerable
        return roomy

    @property
    def plugins(self) -> dict[str, Plugin]:
        chosen = {"task": self.task, "learner": self.learner, "evaluation": self.evaluation}
        return {name: value for name, value in chosen.items() if isinstance(value, Plugin)}

    @property
    def bound(self) -> float:
        """About the most G per window: that of seeing from `min_distance` all the POIs one can."""
        return self.bound_after(self.events)

    def bound_after(self, events: Iterable[Event]) -> float:
        """With the POIs that these events add, and without those that they remove."""
        if self.task_entry.episodes:
            return 1.0
        if self.task == "episodic":
            return episodic.bound(self)
        changes, mean = dict(poi_changes(events)), self.mean_poi_value
        added = sum(place[2] for place in changes.values() if place)
        kept = self.pois - sum(number < self.pois for number in changes)
        seen = 1.0 if self.places else rules.most_seen(self) / self.pois
        return self.window * seen * (kept * mean + added or mean) / self.min_distance**2

    def as_plain(self, *titles: str) -> dict[str, Any]:
        """The settings of the given groups, as numbers, text and lists that read back the same."""
        plain = {}
        for name, each in SETTINGS.items():
            about, value = each.metadata, getattr(self, name)
            if about["group"] in titles:
                plain[name] = about["default"] if value is None else about["kind"].plain(value)
        if self.places and "pois" in plain:
            listed = zip_longest(self.places, self.own_rules, fillvalue=())
            plain["pois"] = [plain_place(*poi) for poi in listed]
        if (
            groups.FAULTS in titles
            and not self.faults
            and not self.__dict__["_given"].get("fault_step")
        ):
            plain["fault_step"] = "auto"
        return plain

    def as_compared(self) -> dict[str, Any]:
        """The stored settings, with the map's content in place of its path."""
        return self.as_plain(*groups.STORED) | ({"map": self.map.digest} if self.map else {})


FILES = {
    "scenario": "A shipped scenario's name, a YAML file of `name: value` lines, or a run folder.",
    "fleet": "A second such file, which beats the first: by custom, a lab's robots and arena.",
}
_FIELDS = sorted(fields(Scenario), key=lambda each: groups.GROUPS.index(each.metadata["group"]))
SETTINGS: dict[str, Field[Any]] = {each.name: each for each in _FIELDS}
NAMES = [*FILES, *SETTINGS]
table.SETTING_NAMES.update(SETTINGS)
_DEFAULTS = {
    name: each.metadata["kind"].parse(name, each.metadata["default"])
    for name, each in SETTINGS.items()
}


def default_text(name: str) -> str:
    return "" if name in FILES else str(SETTINGS[name].metadata["default"])


def describe(name: str) -> str:
    if name in FILES:
        return FILES[name]
    about = SETTINGS[name].metadata
    return f"{about['about']} Takes {about['kind'].valid}."


def _parse(typed: dict[str, Any]) -> dict[str, Any]:
    given = {}
    for name, value in typed.items():
        about = SETTINGS[name].metadata
        if (
            isinstance(value, str)
            and value.lstrip().startswith(("[", "{"))
            and about["kind"] is not PATH
        ):
            value = parse_yaml(value, name) or []
        if value is None:
            value = "auto" if "auto" in about["kind"].valid else about["default"]
        given[name] = about["kind"].parse(name, value)
    return given


def _read(what: str, source: Any) -> dict[str, Any]:
    """The settings in a scenario or fleet file. Paths in it count from its folder."""
    if not text(what, source or ""):
        return {}
    path = locate(what, text(what, source), f"{what}s")
    stored = path.is_dir()
    path = path / "scenario.yaml" if stored else path
    content, outer = read_yaml(path), FOLDER.set(path.parent)
    try:
        content = world_settings(content)
        for name in set(content) & set(Profile._fields) if isinstance(content, dict) else ():
            raise InputError(
                f"{name} belongs in a profile: `robot: {{based_on: NAME, {name}: ...}}`"
            )
        typed = entries("setting", content, [*SETTINGS, "format", *["fleet"] * (what != "fleet")])
        if not content:
            raise InputError("it holds no settings")
        if stored and "format" not in typed:
            raise InputError("it is cut short: a run folder's ends with a line such as `format: 2`")
        version = whole(1, 10**6).parse("format", typed.pop("format", FORMAT))
        if version > FORMAT:
            raise InputError("its format is from a newer rover_coordination")
        if version == 1:
            typed = FORMAT_1 | typed
        return _read("fleet", typed.pop("fleet", None)) | _parse(typed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        FOLDER.reset(outer)


def _network_of(policy: Path | None, given: dict[str, Any]) -> dict[str, Any]:
    """The settings that a policy's controllers were made with, unless all of them are given.

    A coevolved team also brings the world that it was trained in, unless a task is given.
    """
    names = {"learner", "symmetry", "hidden_units"}
    if policy is None or names <= set(given) or not (policy / "scenario.yaml").is_file():
        return {}
    saved = _read("scenario", policy)
    if given.get("learner", saved.get("learner")) == "ccea" and "task" not in given:
        names |= {n for n, each in SETTINGS.items() if each.metadata["group"] == groups.WORLD}
        names |= {"population", "mutation_rate", "mutation_scale"}
        names -= {"steps", "trials"}
    # Code is run only if the user names it.
    return {n: saved[n] for n in names & set(saved) if not isinstance(saved[n], Plugin)}
