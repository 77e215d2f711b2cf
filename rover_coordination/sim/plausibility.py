"""Checks on numbers that come from a user's code, or over the network."""

from contextlib import suppress
from typing import Any

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.simd import Doubles

LARGEST_WEIGHT = 1e12


def plausible(controllers: Any) -> Any:
    """Per controller: whether its weights are finite, and too small for a sum to overflow."""
    return (abs(controllers) <= LARGEST_WEIGHT).all(axis=-1)


def users_numbers(given: Any, shape: tuple[int, ...], rule: str) -> Doubles:
    """What a user's code gave, or an error that shows it beside the rule that it breaks."""
    with suppress(TypeError, ValueError):
        array = np.asarray(given, float)
        # The sum of squares is a quicker way to pass nearly all that is plausible.
        if array.shape == shape and (
            np.vdot(array, array) <= LARGEST_WEIGHT or plausible(array.ravel())
        ):
            return array
    with np.printoptions(threshold=4, edgeitems=2):
        shown = " ".join(repr(given).split())[:100]
    raise InputError(f"{rule}, none beyond {LARGEST_WEIGHT:g} in size, but gave {shown}")
