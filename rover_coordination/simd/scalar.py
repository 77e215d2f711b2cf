"""The lane operations for one lane: their definition, and what runs when Numba is absent."""

import math
from collections.abc import Iterable
from typing import Any


def blocks(count: int) -> Iterable[Any]:
    """Indices that cover elements 0 to `count` - 1, and the padding after them."""
    return range(count)


def listed_blocks(elements: Any, in_order: bool) -> Iterable[Any]:
    """Indices that cover the listed elements, perhaps twice.

    `in_order` promises that the list is 0, 1, 2, ..., which is faster to read and write.
    """
    return elements


def column(tables: Any, block: Any) -> Any:
    """`tables[:, :, block]`, of which only `shape` and single cells may be used."""
    return tables[:, :, block]


def where(condition: Any, yes: Any, no: Any) -> Any:
    return yes if condition else no


def any_lane(condition: Any) -> bool:
    return bool(condition)


def minimum(a: Any, b: Any) -> Any:
    return a if a < b else b


def maximum(a: Any, b: Any) -> Any:
    return a if a > b else b


def sqrt(x: Any) -> Any:
    return math.sqrt(x)


def to_float(n: Any) -> Any:
    return float(n)


def to_int(n: Any) -> Any:
    """A whole number that may overflow 32 bits without complaint."""
    return int(n)
