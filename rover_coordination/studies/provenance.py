"""Digests of the code that a trial runs: ours, and what a user's file imports."""

import ast
import hashlib
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from rover_coordination.paths import PACKAGE
from rover_coordination.settings.plugins import Plugin


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


@cache
def own_digest() -> str:
    """Generated messages are left out, since a worker needs none."""
    files = sorted(PACKAGE.rglob("*.py"))
    return digest(path.read_bytes() for path in files if path.parent.name not in ("msg", "srv"))


def module_digest(name: str) -> str:
    return digest(path.read_bytes() for path in _files(name))


def is_installed(name: str) -> bool:
    return all({"site-packages", "dist-packages"} & set(path.parts) for path in _files(name))


def imports_of(plugins: Iterable[Plugin]) -> dict[str, str]:
    """The digest of each top-level module that these import, also through the user's own modules."""
    waiting: list[str] = []
    found: dict[str, str] = {}
    for plugin in plugins:
        plugin.load()  # which extends sys.path
        waiting += _imported(plugin.source)
        if plugin.given is not None:  # nothing shows what it leans on, so no work is ever reused
            found[f"of {plugin.name}"] = secrets.token_hex(8)
    while waiting:
        name = waiting.pop()
        if name not in (*found, *sys.stdlib_module_names, PACKAGE.name) and _files(name):
            found[name] = module_digest(name)
            if not is_installed(name):
                waiting += [each for path in _files(name) for each in _imported(path.read_bytes())]
    return dict(sorted(found.items()))


def _files(name: str) -> list[Path]:
    with suppress(ValueError):
        if spec := find_spec(name):
            folders = spec.submodule_search_locations or ()
            files = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
            return files or [Path(str(spec.origin))] * spec.has_location
    return []


def _imported(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # as for a compiled module
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names=names):
                    yield from (alias.name.partition(".")[0] for alias in names)
                case ast.ImportFrom(module=str(name), level=0):
                    yield name.partition(".")[0]
                case ast.Call(args=[ast.Constant(value=str(name)), *_]):
                    if ast.unparse(node.func).endswith(("import_module", "__import__")):
                        yield name.partition(".")[0]
