import subprocess
import sys

import numpy as np
import pytest

from rover_coordination import run, simd
from rover_coordination.simd import blocks, entry, floats, listed_blocks, numbers, to_float, where

pytestmark = pytest.mark.skipif(not simd.COMPILED, reason="plain Python has no lanes or padding")
COUNT = simd.WIDTH + 3


def apply(formula, out):
    """Store `formula` of the integer and the float lanes 0, 1, 2, ..."""
    from numba import njit

    formula = simd.kernel(formula)

    @njit
    def fill(whole, real, out):
        for i in blocks(COUNT):
            out[i] = formula(whole[i], real[i])

    fill(numbers(COUNT), numbers(COUNT).astype(np.float32), out)
    return out[:COUNT]


def scaled_in_place(whole, real):
    whole *= 0.5
    return whole


def either(whole, real):
    chosen = 0.5
    if simd.any_lane(real > 99.0):
        chosen = whole
    return chosen


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (lambda whole, real: whole * 0.5, "cannot combine"),
        (lambda whole, real: 0.5 + whole, "cannot combine"),
        (lambda whole, real: whole * real, "cannot combine"),
        (lambda whole, real: where(whole < 1.5, 1, 0), "cannot combine"),
        (lambda whole, real: simd.minimum(whole, 1.5), "cannot combine"),
        (lambda whole, real: where(real > 1.0, whole, 0.5), "cannot combine"),
        (lambda whole, real: 0.5, "cannot combine"),
        (lambda whole, real: real, "cannot combine"),
        (scaled_in_place, "cannot combine"),
        (either, "Cannot unify"),
        (lambda whole, real: whole / 2, "does not take"),
        (lambda whole, real: simd.to_int(real), "does not take"),
        (lambda whole, real: where((real > 1.0) * 2, 1, 0), "does not take"),
    ],
)
def test_what_would_be_cut_short_does_not_compile(formula, cause):
    from numba import TypingError

    with pytest.raises(TypingError, match=cause):
        apply(formula, simd.ints(COUNT))


def converted(whole, real):
    return to_float(whole * 3) * 0.5 + real * 2


def test_an_integer_lane_meets_a_float_through_to_float():
    assert apply(converted, floats(COUNT)).tolist() == [3.5 * n for n in range(COUNT)]


@entry
def copy(source, target, count):
    for i in blocks(count):
        target[i] = source[i]


@entry
def copy_listed(source, target, listed, in_order):
    for i in listed_blocks(listed, in_order):
        target[i] = source[i]


@pytest.mark.parametrize("length", [COUNT, simd.WIDTH, 0])
def test_an_array_that_is_unpadded_or_short_is_refused_and_not_overrun(length):
    source, memory = floats(COUNT) + 1, floats(COUNT)
    with pytest.raises(IndexError, match="not padded"):
        copy(source[:length], memory, COUNT)
    with pytest.raises(IndexError, match="not padded"):
        copy(source, memory[:length], COUNT)
    with pytest.raises(IndexError, match="not padded"):
        copy_listed(source, memory[:length], np.arange(COUNT, dtype=np.uint32), True)
    assert not memory.any()


def test_listed_blocks_touch_only_what_is_listed():
    target = floats(COUNT)
    copy_listed(floats(COUNT) + 1, target, np.array([2, COUNT - 1], np.uint32), False)
    assert np.flatnonzero(target).tolist() == [2, COUNT - 1]


@entry
def double(x):
    return 2 * x


def test_cached_kernels_are_read_without_numbas_compiler():
    script = "import sys, rover_coordination as r; r.run(steps=15); "
    script += "sys.exit('numba.np.arraymath' in sys.modules)"
    run(steps=15)
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_loaded_kernel_does_not_wait_for_a_process_that_compiles(monkeypatch):
    def held_by_another(*_, **__):
        raise TimeoutError

    simd.compiled_for(double, 1.0)
    monkeypatch.setattr("filelock.FileLock.acquire", held_by_another)
    assert simd.compiled_for(double, 1.0)(2.0) == 4
    with pytest.raises(TimeoutError):
        simd.compiled_for(double, 1j)


def test_a_process_that_compiles_holds_up_only_those_that_need_the_same_signature(monkeypatch):
    from filelock import FileLock

    taken, acquire = [], FileLock.acquire
    monkeypatch.setattr(FileLock, "acquire", lambda lock: taken.append(lock) or acquire(lock))

    def held_for(number):
        taken.clear()
        simd.compiled_for(entry(double.py_func), number)
        return taken[0].lock_file

    assert held_for(np.int8(1)) == held_for(np.int8(2)) != held_for(np.int16(1))
