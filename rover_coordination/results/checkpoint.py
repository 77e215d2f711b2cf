"""Finds the checkpoint from which a restarted world node carries on the same run."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.results.files import read_arrays
from rover_coordination.results.folder import CHECKPOINT
from rover_coordination.results.output import UNFINISHED
from rover_coordination.results.swap import showing
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.stored import FORMAT_1


def identity(scenario: Scenario) -> str:
    return json.dumps(scenario.as_compared())


def place(scenario: Scenario) -> Path:
    """Where in `out` the latest run is: beside the old results, if it is to replace them."""
    assert scenario.out
    beside = scenario.out / UNFINISHED
    begun = (beside / CHECKPOINT).exists() or (scenario.overwrite and beside.exists())
    return beside if begun and showing(scenario.out) != beside.resolve() else scenario.out


def unfinished(scenario: Scenario) -> dict[str, Any] | None:
    """The checkpoint in `out`, if it is of this very scenario."""
    path = scenario.backend == "real" and scenario.out and place(scenario) / CHECKPOINT
    if not (path and path.exists()):
        return None
    saved = read_arrays(path, "identity", "run", "step", "events", "time")
    was, now = json.loads(str(saved["identity"])), json.loads(identity(scenario))
    if was != now:
        with suppress(InputError):  # an earlier version may have spelt the same settings otherwise
            was = json.loads(identity(Scenario(**FORMAT_1 | was)))
    differing = ", ".join(name for name in now if was.get(name) != now[name])
    if differing and not scenario.overwrite:
        raise InputError(
            f"{scenario.out} holds an unfinished run that differs in {differing}; give its "
            "settings to resume it, or choose another out"
        )
    return None if differing else saved
