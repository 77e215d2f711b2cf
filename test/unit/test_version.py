import re
import tomllib
from pathlib import Path

import yaml
from swarm import rovers

from rover_coordination.results.output import Output
from rover_coordination.version import VERSION

ROOT = Path(__file__).parents[2]


def test_every_file_that_names_the_version_names_the_same():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == VERSION
    assert f"<version>{VERSION}</version>" in (ROOT / "package.xml").read_text()
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == VERSION


def test_a_folder_says_which_code_made_it():
    shown = rovers("--version").stdout
    commit = "[0-9a-f]{40}(-dirty)?" if (ROOT / ".git").exists() else r"\S+"
    assert re.fullmatch(f"rover_coordination {VERSION}, commit {commit}\n", shown)
    with Output(Path("out"), False, []) as output, output.finishing():
        pass
    assert Path("out/version.txt").read_text() == shown
