"""A setting that names a function or class in the user's own file, as `FILE.py:NAME`."""

import hashlib
import sys
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from rover_coordination.errors import InputError, unknown
from rover_coordination.settings.files import read_bytes
from rover_coordination.settings.values import PATH, Kind, text


class Plugin(NamedTuple):
    """It holds the file's content, so that it reaches cluster workers and the run folder."""

    path: Path
    name: str
    source: bytes

    def __str__(self) -> str:
        return self.name

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source).hexdigest()[:12]

    def load(self) -> Any:
        """Runs the file. Reading or checking a scenario never does."""
        names = vars(_module(self))
        if not callable(names.get(self.name)):
            raise unknown(
                f"name in {self.path}", self.name, [n for n in names if callable(names[n])]
            )
        return names[self.name]


@cache
def _module(plugin: Plugin) -> ModuleType:
    module = ModuleType(f"rovers_plugin_{plugin.digest}")
    module.__file__, sys.modules[module.__name__] = str(plugin.path), module
    try:
        exec(compile(decode_source(plugin.source), plugin.path, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"cannot load {plugin.path}: {type(error).__name__}: {error}") from error
    return module


def or_plugin(kind: Kind) -> Kind:
    def parse(name: str, value: Any) -> Any:
        if isinstance(value, Plugin):
            return value
        file, mark, attribute = text(name, value).rpartition(".py:")
        if text(name, value).endswith(".py"):
            raise InputError(f"{name} must also name what to use from the file: {value}:NAME")
        if not mark:
            return kind.parse(name, value)
        path = PATH.parse(name, f"{file}.py")
        return Plugin(path, attribute, read_bytes(path))

    def plain(value: Any) -> Any:
        return f"{value.path}:{value.name}" if isinstance(value, Plugin) else value

    return Kind(parse, f"{kind.valid}, or your own as FILE.py:NAME", plain)
