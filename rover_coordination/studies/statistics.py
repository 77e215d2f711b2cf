"""Means with 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from rover_coordination.results.result import Array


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
    count = len(samples)
    if count < 2:
        return np.full(samples.shape[1:], math.nan)
    return np.asarray(stdtrit(count - 1, 0.975) * samples.std(axis=0, ddof=1) / math.sqrt(count))


def estimate(samples: Array) -> Estimate:
    mean, half = float(samples.mean()), float(half_width(samples))
    return Estimate(mean, mean - half, mean + half)


def ratio(above: Array, below: Array) -> Estimate:
    """The ratio of two paired means, by Fieller's theorem: unbounded if `below` may well be 0."""
    count, a, b = len(above), above.mean(), below.mean()
    (aa, ab), (_, bb) = np.cov(above, below) / count * stdtrit(count - 1, 0.975) ** 2
    square, linear, constant = b * b - bb, a * b - ab, a * a - aa
    if square <= 0:
        return Estimate(a / b if b else math.nan, -math.inf, math.inf)
    root = math.sqrt(max(linear**2 - square * constant, 0))
    return Estimate(a / b, (linear - root) / square, (linear + root) / square)
