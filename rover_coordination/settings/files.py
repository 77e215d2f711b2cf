"""Reads the YAML files that users write."""

import os
from pathlib import Path
from typing import Any

import yaml

from rover_coordination.errors import InputError, unknown
from rover_coordination.paths import CONFIG
from rover_coordination.settings.values import PATH

LARGEST_FILE = 10_000_000
DEEPEST_NESTING = 8


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that `no`, `010` and `1e3` are read once, by their setting."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise InputError(f"it is nested more than {DEEPEST_NESTING} deep")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in seen:
                raise InputError(f"{key.value} is given twice (line {key.start_mark.line + 1})")
            seen.add(key.value if isinstance(key.value, str) else None)
        return super().construct_mapping(node, deep)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than {LARGEST_FILE // 10**6} MB")
    return content


def parse_yaml(content: bytes | str, source: object) -> Any:
    try:
        return yaml.load(content, _Loader) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{source}, line {line}: broken YAML: {error.problem}") from None
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"cannot read {source}: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_bytes(path), path)


def shipped(folder: str) -> list[str]:
    return sorted(path.stem for path in (CONFIG / folder).glob("*.yaml"))


def locate(what: str, name: str, folder: str) -> Path:
    """A shipped file by its name, or else the user's file by its path."""
    if name.lower() in shipped(folder):
        return CONFIG / folder / f"{name.lower()}.yaml"
    path = PATH.parse(what, name) or Path("?")
    if path.suffix and not os.path.exists(path):
        raise InputError(f"the {what} file {path} does not exist")
    if not os.path.exists(path):
        raise unknown(what, name, [*shipped(folder), "or a YAML file's path"])
    return path.absolute()
