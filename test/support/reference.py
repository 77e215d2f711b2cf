"""The paper's equations by brute force in float64. Shares no code with the package."""

import math

import numpy as np

from rover_coordination.settings.registry import AGENTS, TASKS


def worth(value, a, b, min_distance=5.0, sensor_range=math.inf, in_sight=lambda a, b: True):
    distance = math.dist(a, b)
    return value / max(distance, min_distance) ** 2 * (distance <= sensor_range and in_sight(a, b))


def sense(rovers, headings, pois, values, **ranges):
    sensors = np.zeros((len(rovers), 8))
    for row, rover, heading in zip(sensors, rovers, headings, strict=True):
        things = [(0, *pair) for pair in zip(pois, values, strict=True)]
        for first, thing, value in things + [(4, other, 1.0) for other in rovers]:
            if math.dist(rover, thing) == 0:
                continue
            bearing = math.degrees(math.atan2(thing[1] - rover[1], thing[0] - rover[0]) - heading)
            for quadrant in range(4):
                theta = abs(math.remainder(bearing - 90 * quadrant, 360))
                if theta < 45:
                    row[first + quadrant] += worth(value, rover, thing, **ranges) * (1 - theta / 45)
    return sensors


def team_score(rovers, pois, values, coupling=1, **ranges):
    total = 0.0
    for poi, value in zip(pois, values, strict=True):
        best = sorted((worth(1.0, rover, poi, **ranges) for rover in rovers), reverse=True)[
            :coupling
        ]
        if len(best) == coupling and min(best) > 0:
            total += value / np.mean([1 / each for each in best])
    return total


def d_plus_plus(rover, rovers, pois, values, **rules):
    team, differences = evaluate(rovers, pois, values, **rules)
    gains = [
        (team_score([*rovers, *[rovers[rover]] * copies], pois, values, **rules) - team) / copies
        for copies in range(1, len(rovers))
    ]
    beats = [gain > differences[rover] + 1e-12 for gain in gains]
    return gains[beats.index(True)] if beats and beats[-1] else differences[rover]


def evaluate(rovers, pois, values, **ranges):
    rovers = list(rovers)
    team = team_score(rovers, pois, values, **ranges)
    without = [rovers[:i] + rovers[i + 1 :] for i in range(len(rovers))]
    return team, np.array([team - team_score(rest, pois, values, **ranges) for rest in without])


# Those that learn in the paper's task.
LEARNERS = [name for name in AGENTS if name not in ("ccea", *(t.learner for t in TASKS.values()))]
