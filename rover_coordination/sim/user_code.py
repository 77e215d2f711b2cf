"""What a user's learner or evaluation is given, by the names of its parameters or through Numba."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.settings.groups import STORED
from rover_coordination.settings.scenario import SETTINGS, Scenario
from rover_coordination.simd.handles import Callback


def parameters(function: Callable[..., Any]) -> list[str]:
    with suppress(TypeError, ValueError):  # as for a function that is written in C
        return list(inspect.signature(function).parameters)
    return []


@lru_cache(maxsize=1)
def as_record(scenario: Scenario) -> np.record:
    """The numbers and switches among the stored settings, which Numba reads as attributes."""
    fields = {
        name: each.type
        for name, each in SETTINGS.items()
        if each.type in (int, float, bool) and each.metadata["group"] in STORED
    }
    row = tuple(getattr(scenario, name) for name in fields)
    return np.rec.array([row], list(fields.items()))[0]


def callback(name: object, loop: Any, *arguments: Any) -> Callback:
    """Compile a loop of ours around the user's function of that name."""
    from numba.core.errors import NumbaError

    try:
        return Callback(loop, *arguments)
    except NumbaError as error:
        lines = (line for line in str(error).splitlines() if not line.startswith("Failed in"))
        cause = " ".join(" ".join(lines).split())
        raise InputError(f"Numba cannot compile {name}: {cause[:300]}") from error
