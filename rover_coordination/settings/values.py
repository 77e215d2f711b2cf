"""Parsers for one value each. They take text as typed, or the Python value that it stands for."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from decimal import Decimal, InvalidOperation
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from rover_coordination.errors import InputError, unknown


class Kind(NamedTuple):
    """`parse(name, value)` gives a clean value or raises InputError. `valid` says what it takes.

    `plain` turns a clean value into numbers, text, lists and mappings that parse back to it.
    """

    parse: Callable[[str, Any], Any]
    valid: str
    plain: Callable[[Any], Any] = lambda value: value


class Null:
    """YAML's null, which counts as not given."""


# The folder of the file being read, from which the paths in it count.
FOLDER = ContextVar("folder", default=Path())
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")


def text(name: str, value: Any) -> str:
    if "\0" in (value if isinstance(value, str) else ""):
        raise InputError(f"{name} holds a NUL character")
    if not isinstance(value, str | Real | os.PathLike):
        raise InputError(f"{name} must be a single value, not a {type(value).__name__}")
    return str(value).strip()


def refusal(name: str, valid: str, value: Any) -> InputError:
    return InputError(f"{name} must be {valid}, not {text(name, value)[:60]!r}")


def number(low: float, high: float, whole: bool = False, **words: Any) -> Kind:
    """A number from `low` to `high`, or one of `words`."""
    span = f"{low:,} to {high:,}" if whole else f"{low:g} to {high:g}"
    valid = f"a {'whole ' * whole}number from {span}" + "".join(f", or {word}" for word in words)

    def parse(name: str, value: Any) -> Any:
        typed = text(name, value).lower()
        if typed in words:
            return words[typed]
        if value == math.inf and math.inf in words.values():
            return math.inf
        if re.fullmatch(r"[-+]?\d[\d.]*,[\d,.]*\d", typed) or (whole and _GROUPED.fullmatch(typed)):
            raise InputError(
                f"{name} must be {valid}, and {typed[:60]} is ambiguous: write no thousands "
                "separator, a point for decimals, and a space after each comma of a list"
            )
        try:
            exact = Decimal(typed.replace("\N{MINUS SIGN}", "-"))
            if low <= float(exact) <= high and (not whole or exact == int(exact)):
                return int(exact) if whole else float(exact)
        except (InvalidOperation, ValueError):
            pass
        raise refusal(name, valid, value)

    spelling = {value: word for word, value in words.items()}
    return Kind(parse, valid, lambda value: spelling.get(value, value))


class Metres(float):
    """A length that was typed in metres, for a setting that is otherwise in world units."""


def or_metres(kind: Kind) -> Kind:
    """A length that may also be typed with its unit, as 0.5m or 0.5 m."""

    valid = f"{kind.valid}, or metres as in 0.5m"

    def parse(name: str, value: Any) -> Any:
        typed = re.fullmatch(r"(.*[\d.])\s?(m|metres?|meters?)", text(name, value).lower())
        try:
            length = kind.parse(name, typed[1] if typed else value)
        except InputError as error:
            raise InputError(str(error).replace(kind.valid, valid)) from None
        return Metres(length) if typed or isinstance(value, Metres) else length

    return Kind(parse, valid, kind.plain)


def whole(low: int, high: int, **words: Any) -> Kind:
    return number(low, high, True, **words)


def choice(*options: str, **aliases: str) -> Kind:
    known = {option.lower(): option for option in options} | aliases

    def parse(name: str, value: Any) -> str:
        if text(name, value).lower() not in known:
            raise unknown(name, value, options)
        return known[text(name, value).lower()]

    return Kind(parse, ", ".join(options))


def _switch(name: str, value: Any) -> bool:
    typed = text(name, value).lower()
    if typed not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise refusal(name, "true or false", value)
    return typed in ("true", "yes", "on", "1")


def _path(name: str, value: Any) -> Path | None:
    typed = os.path.expanduser(text(name, value))
    return (FOLDER.get() / typed).absolute() if typed else None


def _namespace(name: str, value: Any) -> str:
    typed = text(name, value).strip("/")
    if len(typed) > 150 or not re.fullmatch(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", typed, re.ASCII):
        raise refusal(name, NAMESPACE.valid, value)
    return typed


SWITCH = Kind(_switch, "true, false")
PATH = Kind(_path, "a path", str)
COORDINATE = number(-1e8, 1e8)  # room for UTM
NAMESPACE = Kind(_namespace, "a ROS name such as team_a or lab/team_a")


def or_auto(kind: Kind) -> Kind:
    """`auto` becomes None, for a value that follows from other settings."""

    def parse(name: str, value: Any) -> Any:
        automatic = value is None or text(name, value).lower() == "auto"
        return None if automatic else kind.parse(name, value)

    return Kind(parse, f"{kind.valid}, or auto", kind.plain)


def items(name: str, value: Any) -> list[Any]:
    """A list, or text separated by commas, semicolons or spaces."""
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(value)
    return re.findall(r"[^\s,;\[\]]+", text(name, value))


def numbers(name: str, value: Any, kind: Kind, fewest: int, most: int) -> tuple[float, ...]:
    listed = items(name, value)
    if isinstance(value, str) and re.search(r"\d,?[\s;]+[-+\d]", value):
        listed = re.findall(r"(?:[^\s,;\[\]]|(?<=\d),(?=\d))+", value)  # in `1,5 2`, 1,5 is one
    parsed = tuple(kind.parse(name, item) for item in listed[:most])
    if not fewest <= len(listed) <= most:
        raise InputError(f"{name} needs {' or '.join(map(str, sorted({fewest, most})))} numbers")
    return parsed


def several(what: str, options: Iterable[str]) -> Kind:
    """Any of the options, or `none`."""
    one = choice("none", *options)

    def parse(name: str, value: Any) -> tuple[str, ...]:
        chosen = {one.parse(what, item) for item in items(name, value)}
        if "none" in chosen and len(chosen) > 1:
            raise InputError(f"{name} lists none together with a {what}")
        return tuple(option for option in options if option in chosen)

    valid = f"{one.valid}; several with commas"
    return Kind(parse, valid, lambda chosen: ",".join(chosen) or "none")


def entries(
    what: str, given: Any, known: Iterable[str], required: Iterable[str] = ()
) -> dict[str, Any]:
    """A mapping with its names in standard spelling, checked against the known and required ones."""
    if not isinstance(given, Mapping):
        raise InputError(f"expected lines of `name: value` for each {what}")
    known, found = list(known), {}
    for typed, value in given.items():
        name = re.sub(r"[-\s]", "_", str(typed).strip().lower())
        if name not in known:
            raise unknown(what, typed, known)
        if name in found:
            raise InputError(f"{what} {name} is given twice")
        found[name] = value
    found = {name: value for name, value in found.items() if not isinstance(value, Null)}
    for name in required:
        if name not in found:
            raise InputError(f"{what} {name} is missing")
    return found
