"""Elementary functions as polynomials, which run on lanes and round alike in every caller."""

import math

from rover_coordination.simd import Lanes, for_lanes, kernel, maximum, minimum, where

TINY = 1e-30
FAR = 1e30


@kernel
def clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return minimum(maximum(x, low), high)


@kernel
def eighth_turns(u: Lanes) -> Lanes:
    """atan(u) / 45 degrees for u in [0, 1]: a minimax fit with a relative error of 5e-6."""
    s = u * u
    high = -0.15437181 + s * (0.07318778 + s * -0.017165813)
    return u * (1.273234 + s * (-0.42398232 + s * (0.24909379 + s * high)))


@kernel
def angle_of(x: Lanes, y: Lanes) -> Lanes:
    """atan2(y, x)."""
    ratio = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), TINY)
    angle = eighth_turns(ratio) * (math.pi / 4)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)


@kernel
def small_sine(angle: Lanes) -> Lanes:
    """sin(angle) within a right angle of zero, to float32 precision."""
    s = angle * angle
    high = 0.0083330253 + s * (-0.00019807426 + s * 2.6019166e-06)
    return angle * (1.0 + s * (-0.16666657 + s * high))


@kernel
def cos_sin(angle: Lanes) -> tuple[Lanes, Lanes]:
    """For an angle in [-pi, pi]."""
    folded = where(abs(angle) > math.pi / 2, where(angle > 0.0, math.pi, -math.pi) - angle, angle)
    return small_sine(math.pi / 2 - abs(angle)), small_sine(folded)


@kernel
def rotate(x: Lanes, y: Lanes, cos: Lanes, sin: Lanes) -> tuple[Lanes, Lanes]:
    """The complex product of x + iy and cos + i sin."""
    return x * cos - y * sin, x * sin + y * cos


@kernel
def tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, cut after nine terms: within 6e-6."""
    x = clip(x, -6.1, 6.1)
    s = x * x
    above = 34459425.0 + s * (4729725.0 + s * (135135.0 + s * (990.0 + s)))
    below = 34459425.0 + s * (16216200.0 + s * (945945.0 + s * (13860.0 + s * 45.0)))
    return x * above / below


@kernel
def sigmoid(x: Lanes) -> Lanes:
    return 0.5 + 0.5 * tanh(0.5 * x)


for_lanes(math.cos, kernel(lambda angle: cos_sin(angle)[0]))
for_lanes(math.sin, kernel(lambda angle: cos_sin(angle)[1]))
for_lanes(math.atan2, kernel(lambda y, x: angle_of(x, y)))
