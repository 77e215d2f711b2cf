"""Teams of rovers that learn to coordinate, and keep working when most of them break."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rover_coordination.settings.scenario import Scenario
    from rover_coordination.sim.formulas import evaluate, sense
    from rover_coordination.studies.sweep import sweep
    from rover_coordination.training.runner import run

__all__ = ["Scenario", "evaluate", "run", "sense", "sweep"]

# A checkout on sys.path would otherwise hide the generated messages of the installed package.
__path__ = extend_path(__path__, __name__)

_HOMES = {
    "Scenario": "settings.scenario",
    "evaluate": "sim.formulas",
    "run": "training.runner",
    "sense": "sim.formulas",
    "sweep": "studies.sweep",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rovers --help` and message users never wait for Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
