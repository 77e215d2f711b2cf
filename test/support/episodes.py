"""An episode's scores for given paths: by the package, and by brute force in float64."""

import math

import numpy as np

from rover_coordination import Scenario
from rover_coordination.tasks.episodic import EpisodicTask


def played(paths, pois, **settings):
    """G and each rover's evaluation, summed over the steps of `paths` (steps, rovers, 2)."""
    steps, size, _ = paths.shape
    shape = {"rovers": size, "window": steps, "steps": steps}
    task = EpisodicTask(Scenario(task="episodic", pois=pois, **shape, **settings), 0, False)
    evaluations = np.zeros(size)
    for places in paths:
        task.world.rovers.x[:size], task.world.rovers.y[:size] = places.T
        task.end_step({})
        evaluations += task.world.evaluations[:size]
    return task.scores[0, 0], evaluations


def worth(places, poi, falloff, min_distance):
    distances = sorted(math.dist(place, (poi["x"], poi["y"])) for place in places)
    counted = np.maximum(distances[: poi["coupling"]], min_distance)
    if len(counted) < poi["coupling"] or distances[len(counted) - 1] > poi["radius"]:
        return 0.0
    divisors = {"square": np.mean(counted**2), "linear": counted.mean(), "closest": counted[0] ** 2}
    return poi["value"] / divisors.get(falloff, 1)


def team_score(paths, pois, scoring, **rules):
    total = 0.0
    for poi in pois:
        worths = [worth(places, poi, **rules) for places in paths]
        first = next(filter(None, worths), 0.0)
        total += {"sum": sum(worths), "best": max(worths), "final": worths[-1], "first": first}[
            scoring
        ]
    return total


def difference(rover, paths, pois, **rules):
    return team_score(paths, pois, **rules) - team_score(np.delete(paths, rover, 1), pois, **rules)


def d_plus_plus(rover, paths, pois, suggested, **rules):
    """With copies of the rover only at the `suggested` POIs."""
    own, size = difference(rover, paths, pois, **rules), paths.shape[1]
    before = team_score(paths, suggested, **rules)
    gains = [
        (team_score(paths[:, [*range(size), *[rover] * n]], suggested, **rules) - before) / n
        for n in range(1, size)
    ]
    beats = [gain > own + 1e-12 for gain in gains]
    return gains[beats.index(True)] if beats[-1] else own
