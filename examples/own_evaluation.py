"""rovers run evaluation:=examples/own_evaluation.py:closest_takes_all"""

import numpy as np


def closest_takes_all(rovers, pois, values, seen):
    """Each rover earns the whole worth of the POIs that it is the closest to see."""
    distance_sq = np.where(seen.T, ((pois[:, None] - rovers) ** 2).sum(axis=2), np.inf)
    worth = values / np.maximum(distance_sq.min(axis=1), 25)
    return np.bincount(distance_sq.argmin(axis=1), worth, len(rovers))
