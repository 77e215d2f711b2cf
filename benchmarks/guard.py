"""python benchmarks/guard.py mishaps|partitions [SEQUENCES [FIRST_SEED]], or honest [SECONDS]."""

import random
import sys

import harness  # noqa: F401  (finds the tests' helpers)
from mishaps import LOCALIZATIONS, MISHAPS, PARTITIONS, PROFILES, REMEDIES, busy_floor, wish
from model import drive_honestly


def sequence(seed):
    """Returns the least gap, and the distance driven."""
    dice = random.Random(seed)
    floor = busy_floor(
        seed, dice.choice(PROFILES), dice.choice(LOCALIZATIONS), dice.choice((1, 1, 2))
    )
    for _ in range(dice.randint(2, 10)):
        event = dice.choice(dice.choice((MISHAPS, REMEDIES)))
        event(floor, dice.choice(floor.robots), dice.random())
        floor.wait(1.5 * dice.random() ** 3)
    floor.wait(0.8)
    return min(map(floor.gap, floor.robots)), sum(robot.travelled for robot in floor.robots)


def partitioned_sequence(seed):
    """Likewise, with `without_world`."""
    dice = random.Random(seed)
    floor = busy_floor(
        seed, dice.choice(PROFILES), dice.choice(LOCALIZATIONS), dice.randint(2, 4), 10
    )
    for _ in range(dice.randint(3, 8)):
        event = dice.choice(dice.choice((MISHAPS, REMEDIES, PARTITIONS, PARTITIONS)))
        event(floor, dice.choice(floor.robots), dice.random())
        for robot in floor.robots:
            wish(floor, robot, dice.random())
        floor.wait(3 * dice.random())
    return min(map(floor.gap, floor.robots)), sum(robot.travelled for robot in floor.robots)


def partitions(count="2000", first="0"):
    mishaps(count, first, partitioned_sequence)


def mishaps(count="100000", first="0", sequence=sequence):
    failures, outcomes = 0, []
    for seed in range(int(first), int(first) + int(count)):
        try:
            outcomes.append(sequence(seed))
        except AssertionError as error:
            failures += 1
            print(f"seed {seed}: {error}", flush=True)
    gaps, distances = zip(*outcomes, strict=True)
    print(
        f"{count} sequences, {failures} failed; {sum(distances):,.0f} m driven; "
        f"least final gap {min(gaps):.3f} m"
    )


def honest(seconds="3600"):
    for profile in PROFILES:
        for localization in LOCALIZATIONS:
            holds, metres = drive_honestly(profile, localization, float(seconds), seed=3000)
            print(
                f"{profile}, {localization}: {metres:.0f} m, held {len(holds)} times {set(holds) or ''}",
                flush=True,
            )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
