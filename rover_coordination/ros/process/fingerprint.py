"""The settings that nodes must share, as a short text from which a mismatch can be named."""

import zlib

from rover_coordination.results.folder import read_policy
from rover_coordination.settings.groups import FAULTS, LEARNING, ROBOTS, WORLD
from rover_coordination.settings.scenario import SETTINGS, Scenario

DIGITS = 6  # per setting
_SHARED = {
    name: each.metadata["group"] for name, each in SETTINGS.items() if each.metadata["shared"]
}
FOR_DRIVING = [
    "backend",
    "without_world",
    *(name for name, group in _SHARED.items() if group in (WORLD, ROBOTS)),
]
ALL = [*FOR_DRIVING, *(name for name, group in _SHARED.items() if group in (LEARNING, FAULTS))]


def fingerprint(scenario: Scenario, learns: bool = True) -> str:
    """That of a node which only drives, such as a guard, is the first part of the others'."""
    values = scenario.as_compared() | {"backend": str(scenario.backend)}
    values["without_world"] = scenario.without_world
    # Files count by their content, since they may be elsewhere on each robot.
    values |= {name: (own.name, own.digest) for name, own in scenario.plugins.items()}
    if learns:
        values["sensors"] = scenario.sensor_kind
        policy = read_policy(scenario)
        values["policy"] = None if policy is None else zlib.crc32(policy.tobytes())
    checksums = (
        zlib.crc32(repr(values[name]).encode()) for name in (ALL if learns else FOR_DRIVING)
    )
    return "".join(f"{checksum:08x}"[:DIGITS] for checksum in checksums)


def mismatch(ours: str, theirs: str) -> str:
    """The names of the settings that differ, or nothing."""
    if ours == theirs:
        return ""
    shared = max(min(len(ours), len(theirs)) // DIGITS, len(FOR_DRIVING))
    parts = {name: slice(DIGITS * n, DIGITS * (n + 1)) for n, name in enumerate(ALL[:shared])}
    return ", ".join(name for name, part in parts.items() if ours[part] != theirs[part])
