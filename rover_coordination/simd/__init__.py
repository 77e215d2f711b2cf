"""What kernels are written in: scalar-looking code that runs on several rovers at once.

    for rover in blocks(count):
        x[rover] = minimum(x[rover] + dx[rover], size)

Compiled, `rover` stands for WIDTH neighbouring elements, and `x[rover]` is one SIMD register of
float32 or int32 "lanes". Without Numba, WIDTH is 1 and the same source is a plain loop. Lanes never
mix, so a rover's result does not depend on which other rovers share its register.
"""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rover_coordination.simd.jit import COMPILED, WIDTH, compiled_for, entry, kernel, view
from rover_coordination.simd.scalar import *

if COMPILED:
    from rover_coordination.simd import lowering  # which registers itself with Numba

type Lanes = Any
type Block = Any
type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Ints = NDArray[np.int32]
type Indices = NDArray[np.uint32]  # unsigned, which spares Numba a test for negative ones


def padded(count: int) -> int:
    """`count` rounded up to whole blocks. Every array that a block indexes has such a length."""
    return -(-count // WIDTH) * WIDTH


def floats(*shape: int) -> Floats:
    """Zeros, with the last axis padded. No block lies across two of the processor's cache lines."""
    shape = *shape[:-1], padded(shape[-1])
    memory = np.zeros(math.prod(shape) + WIDTH, np.float32)
    offset = -ctypes.addressof(ctypes.c_char.from_buffer(memory)) % (4 * WIDTH)
    return np.ndarray(shape, np.float32, memory, offset)


def ints(count: int) -> Ints:
    """Padded zeros."""
    return np.zeros(padded(count), np.int32)


def numbers(count: int, first: int = 0) -> Ints:
    """`first`, `first` + 1, ..., padded."""
    return np.arange(first, first + padded(count), dtype=np.int32)


def for_lanes(function: Any, substitute: Any) -> None:
    """Let a kernel give lanes to a function of `math`. Plain numbers keep their precision."""
    if COMPILED:
        lowering.for_lanes(function, substitute)
