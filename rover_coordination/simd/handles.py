"""Python objects that kernels reach through an address: a table of tuples, and a user's function."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rover_coordination.simd.jit import COMPILED, compiled_for, entry

if COMPILED:
    import numba

    from rover_coordination.simd import handle_lowering


@entry
def _store(table: Any, index: int, row: Any) -> None:
    table[index] = row


class Table:
    """Tuples of one type, which a kernel can index. It shares their arrays.

    Numba takes microseconds to pass each array of a tuple to an entry. A table is passed at once.
    """

    def __init__(self, rows: Iterable[Any] = ()) -> None:
        self._numba_type_: Any = None
        self.fill(rows)

    def fill(self, rows: Iterable[Any]) -> None:
        """The first row that a table ever gets sets the type, and no other is checked."""
        self._rows = list(rows)  # which keeps their arrays alive
        if COMPILED and self._rows:
            if self._numba_type_ is None:
                self._numba_type_ = handle_lowering.TableType(numba.typeof(self._rows[0]))
                self._store = compiled_for(_store, self, 0, self._rows[0])
                self._row_bytes = self._numba_type_.row_bytes()
            self._memory = np.zeros((len(self._rows), self._row_bytes), np.uint8)
            self.address = self._memory.ctypes.data
            for index, row in enumerate(self._rows):
                self._store(self, index, row)

    def __getitem__(self, index: int) -> Any:
        return self._rows[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._rows,)


class Callback:
    """A Numba function that returns nothing, compiled for arguments like these.

    Kernels call it by its address, so they are compiled once, whatever the function is.
    """

    def __init__(self, function: Any, *arguments: Any) -> None:
        self._function, self._arguments = function, arguments
        kinds = tuple(map(numba.typeof, arguments))
        function.compile(kinds)
        result = function.overloads[kinds]
        self.address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        self._numba_type_ = handle_lowering.CallbackType(kinds)

    def __reduce__(self) -> tuple[Any, ...]:
        return Callback, (self._function, *self._arguments)


def is_compiled(function: Any) -> bool:
    """Whether it is a Numba function that needs no Python."""
    return (
        COMPILED
        and numba.extending.is_jitted(function)
        and not function.targetoptions.get("forceobj")
    )
