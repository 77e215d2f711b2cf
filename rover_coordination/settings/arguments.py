"""Settings as they are typed on a command line."""

from collections.abc import Iterable

from rover_coordination.errors import InputError


def assignments(arguments: Iterable[str]) -> dict[str, str]:
    """`name:=value` (or `name=value`) words. As in ROS, the last value of a name holds."""
    settings = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals or not name.strip(":-"):
            raise InputError(f"expected name:=value, not {argument[:60]!r}")
        settings[name.strip(":-").lower().replace("-", "_")] = value
    return settings
