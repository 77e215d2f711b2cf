"""The decorators that compile kernels, and the cache that they compile into."""

import hashlib
import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import find_spec
from typing import Any, cast

from rover_coordination.paths import CACHE, PACKAGE

COMPILED = os.environ.get("NUMBA_DISABLE_JIT", "0") == "0" and find_spec("numba") is not None
WIDTH = 1

# Kernels allocate nothing, so reference counting is off. `fastmath` stays off too: it lets the
# compiler round one formula differently in two callers, and live and offline runs would part.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INLINED = {"forceinline": True, **_OPTIONS}


@cache
def source_digest() -> str:
    """Of every file that holds a kernel, or what kernels are made of."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if re.search(rb"@kernel|@entry", source) or {"simd", "faults.py"} & set(path.parts[-2:]):
            digest.update(source)
    return digest.hexdigest()[:16]


def _cache_folder() -> str:
    """One per version of the source, since Numba itself misses a change in a callee's file.

    It is empty if nothing can be written there, and kernels are then compiled in every process.
    """
    folder = os.path.join(os.environ.get("NUMBA_CACHE_DIR") or CACHE, source_digest())
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else ""


if COMPILED:
    import numba
    from filelock import FileLock
    from llvmlite.binding import get_host_cpu_features
    from numba.core.compiler_lock import global_compiler_lock
    from numba.extending import overload_method, register_jitable
    from numba.types import BaseNamedTuple

    WIDTH = 16 if get_host_cpu_features().get("avx512f") else 8
    _CACHE_FOLDER = _cache_folder()
    _methods: set[str] = set()


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Mark a function, or a method of a NamedTuple, as inlined into compiled callers."""
    if not COMPILED:
        return function
    if "." not in function.__qualname__:
        return cast(F, register_jitable(**INLINED)(function))
    name = function.__name__
    if name not in _methods:
        _methods.add(name)

        @overload_method(BaseNamedTuple, name, jit_options=INLINED, strict=False)
        @wraps(function)
        def method_of_its_class(self: Any, *arguments: Any) -> Any:
            return getattr(self.instance_class, name, None)

    return function


def compiled_for[F: Callable[..., Any]](function: F, *arguments: Any) -> F:
    """Compile an entry now, for arguments of these types, and skip their checking in each call."""
    if not COMPILED:
        return function
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def view[F: Callable[..., Any]](function: F) -> F:
    """A kernel that returns part of an array, which Numba allows only if it is pasted in."""
    return cast(F, numba.njit(inline="always")(function)) if COMPILED else function


def entry[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    if not COMPILED:
        return function
    shared, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        dispatcher = numba.njit(cache=bool(_CACHE_FOLDER), nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = shared
    if _CACHE_FOLDER:
        _share_cache(dispatcher, f"{_CACHE_FOLDER}/{function.__module__}.{function.__name__}")
    return cast(F, dispatcher)


def _share_cache(dispatcher: Any, stem: str) -> None:
    """One process compiles each signature, and those that need the same one wait and then read it.

    Each lock is made when it is taken, since one made earlier would not survive a fork.
    """
    stored = dispatcher._cache
    compile_unlocked, save_unlocked = dispatcher.compile, stored.save_overload

    def compile_in_turn(signature: Any) -> Any:
        if loaded := dispatcher.overloads.get(signature):  # a running node waits for nobody
            return loaded.entry_point
        with global_compiler_lock, FileLock(f"{stem}.{zlib.crc32(str(signature).encode())}.lock"):
            return compile_unlocked(signature)

    def save_in_turn(signature: Any, compiled: Any) -> None:
        """Numba can mix up the code of two signatures that are saved at the same moment."""
        with FileLock(f"{stem}.lock"):
            save_unlocked(signature, compiled)

    dispatcher.compile, stored.save_overload = compile_in_turn, save_in_turn
    # Before it reads its cache, Numba would import all that it can compile, and SciPy. That
    # takes 50 MB and 0.3 s, and code that allocates nothing needs none of it.
    stored.load_overload = stored._load_overload
