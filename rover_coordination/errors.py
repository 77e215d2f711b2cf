"""The error that every command reports as one line."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause."""


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the likeliest one."""
    names = list(choices)
    near = get_close_matches(str(given)[:100].lower(), names, n=1)
    hint = f" (did you mean {near[0]}?)" if near else ""
    return InputError(f"unknown {what} {str(given)[:100]!r}{hint}; choose from {', '.join(names)}")
