"""A setting that names a function or class in the user's own file, as `FILE.py:NAME`.

From Python, it may also be the function or class itself.
"""

import hashlib
import inspect
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from rover_coordination.errors import InputError, unknown
from rover_coordination.settings.files import read_bytes
from rover_coordination.settings.values import PATH, Kind, refusal, text

_compiled: dict["Plugin", Any] = {}


class Plugin(NamedTuple):
    """It holds the file's content, so that it reaches cluster workers and the run folder."""

    path: Path
    name: str
    source: bytes
    given: Any = None  # the object itself, if it came from Python and no file

    def __str__(self) -> str:
        return self.name

    @property
    def digest(self) -> str:
        """Objects with the same source may hold different values."""
        identity = b"" if self.given is None else str(id(self.given)).encode()
        return hashlib.sha256(self.source + identity).hexdigest()[:12]

    def load(self, suits: Callable[[Any], object] = callable) -> Any:
        """Runs the file afresh, so that no trial inherits another's global variables.

        A Numba function cannot change them, so it is kept, with its compiled code. Reading or
        checking a scenario never runs the file.
        """
        if (known := _compiled.get(self, self.given)) is not None:
            return known
        suitable = {name: value for name, value in vars(_module(self)).items() if suits(value)}
        if self.name not in suitable:
            raise unknown(f"name in {self.path}", self.name, suitable)
        if hasattr(suitable[self.name], "py_func"):
            _compiled[self] = suitable[self.name]
        return suitable[self.name]


def _module(plugin: Plugin) -> ModuleType:
    if str(plugin.path.parent) not in sys.path:
        sys.path.append(str(plugin.path.parent))  # like a script, it may import its neighbours
    module = ModuleType(f"rovers_plugin_{plugin.digest}")
    module.__file__, sys.modules[module.__name__] = str(plugin.path), module
    try:
        exec(compile(decode_source(plugin.source), plugin.path, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"cannot load {plugin.path}: {type(error).__name__}: {error}") from error
    return module


def plugin(name: str, value: Any) -> Plugin:
    file, mark, attribute = text(name, value).rpartition(".py:")
    if not mark:
        raise refusal(name, "FILE.py:NAME", value)
    path = PATH.parse(name, f"{file}.py")
    return Plugin(path, attribute, read_bytes(path))


def _from_object(name: str, given: Any) -> Plugin:
    """A folder keeps its source to be read. That may lean on any variable, so it is not run."""
    if type(given).__hash__ is None:
        raise InputError(f"{name} must be a function, a class or another hashable callable")
    called, source = getattr(given, "__name__", type(given).__name__), ""
    with suppress(OSError, TypeError):
        source = textwrap.indent(inspect.getsource(inspect.unwrap(given)), "# ")
    why = f"this {name} was given from Python, and no file holds it; give it again"
    return Plugin(
        Path(f"{name}.py"), called, f"{source}raise ValueError({why!r})\n".encode(), given
    )


def or_plugin(kind: Kind) -> Kind:
    def parse(name: str, value: Any) -> Any:
        if isinstance(value, Plugin):
            return value
        if callable(value):
            return _from_object(name, value)
        return plugin(name, value) if ".py" in text(name, value) else kind.parse(name, value)

    def plain(value: Any) -> Any:
        return f"{value.path}:{value.name}" if isinstance(value, Plugin) else value

    return Kind(parse, f"{kind.valid}, or your own as FILE.py:NAME", plain)
