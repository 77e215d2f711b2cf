"""Means with 95% confidence intervals."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from rover_coordination.results.result import Array

RESAMPLES = 5000
# A bootstrap's interval is too narrow for fewer samples, and is Student's for more.
BOOTSTRAPPED = range(10, 1001)


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isnan(self.low):
            return f"{self.mean:.2f}"
        return f"{self.mean:.2f} [{self.low:.2f}, {self.high:.2f}]"


def half_width(samples: Array) -> Array:
    """Of Student's interval for the mean over the first axis. One sample bounds nothing."""
    return half_width_of(samples.var(axis=0), len(samples))


def half_width_of(variance: Array, count: int) -> Array:
    """Likewise, from the mean squared deviation of so many samples."""
    if count < 2:
        return np.full(np.shape(variance), math.nan)
    return np.asarray(stdtrit(count - 1, 0.975) * np.sqrt(variance / (count - 1)))


def estimate(samples: Array) -> Estimate:
    mean, half = float(samples.mean()), float(half_width(samples))
    return Estimate(mean, mean - half, mean + half)


@lru_cache(maxsize=1)
def _resamples(count: int) -> Array:
    """Each row is the share that each sample has in one resample."""
    return np.random.RandomState(0).multinomial(count, [1 / count] * count, RESAMPLES) / count


def paired_difference(these: Array, those: Array) -> Estimate:
    """Over the trials that both have, with a percentile bootstrap that is expanded for their number."""
    count = min(len(these), len(those))
    differences = these[:count] - those[:count]
    if count not in BOOTSTRAPPED:
        return estimate(differences)
    tail = ndtr(-math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975))
    low, high = np.quantile(_resamples(count) @ differences, [tail, 1 - tail]).tolist()
    return Estimate(float(differences.mean()), low, high)


def ratio(above: Array, below: Array) -> Estimate:
    """The ratio of two paired means, by Fieller's theorem: unbounded if `below` may well be 0."""
    count, a, b = len(above), above.mean(), below.mean()
    (aa, ab), (_, bb) = np.cov(above, below) / count * stdtrit(count - 1, 0.975) ** 2
    square, linear, constant = b * b - bb, a * b - ab, a * a - aa
    if square <= 0:
        return Estimate(a / b if b else math.nan, -math.inf, math.inf)
    root = math.sqrt(max(linear**2 - square * constant, 0))
    return Estimate(a / b, (linear - root) / square, (linear + root) / square)
