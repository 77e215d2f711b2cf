"""The settings that nodes must share, as a short text from which a mismatch can be named."""

import zlib

from rover_coordination.results.folder import read_policy
from rover_coordination.settings.scenario import LEARNING, ROBOTS, SETTINGS, WORLD, Scenario

DIGITS = 6  # per setting
# Only the world uses these, so they need not be the same on every robot.
WORLDS_OWN = ("steps", "trials", "evaluation", "poi_turnover", "adapt")


def _names(*groups: str) -> list[str]:
    listed = [name for name, each in SETTINGS.items() if each.metadata["group"] in groups]
    return [name for name in listed if name not in WORLDS_OWN]


FOR_DRIVING = ["backend", *_names(WORLD, ROBOTS)]
ALL = [*FOR_DRIVING, *_names(LEARNING)]


def fingerprint(scenario: Scenario, learns: bool = True) -> str:
    """That of a node which only drives, such as a guard, is the first part of the others'."""
    values = scenario.as_plain(WORLD, ROBOTS, LEARNING) | {"backend": scenario.backend}
    if learns:  # by content and by name, since files may be elsewhere on each robot
        policy = read_policy(scenario)
        values["policy"] = None if policy is None else zlib.crc32(policy.tobytes())
        values["learner"] = str(scenario.learner)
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
