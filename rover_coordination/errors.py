"""The error that every command reports as one line."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches

REFUSED = 2  # the exit status for bad input


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause."""


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the likeliest one."""
    names = list(choices)
    near = get_close_matches(str(given)[:100].lower(), names, n=1)
    hint = f" (did you mean {near[0]}?)" if near else ""
    return InputError(f"unknown {what} {str(given)[:100]!r}{hint}; choose from {', '.join(names)}")


def report(error: InputError | OSError) -> int:
    """Print the one line, and return the exit status."""
    where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
    cause = " ".join(str(getattr(error, "strerror", None) or error).split())
    print(f"error: {where}{cause}", file=sys.stderr)
    return REFUSED if isinstance(error, InputError) else 1
