"""Runs the manual's `sh` and `python` examples, each page in one folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from swarm import rovers

from rover_coordination.settings.__main__ import page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The manual's studies are run small.
SMALL = {"sweep": {"trials": 2, "steps": 60}, "reproduce difference": {"trials": 2, "steps": 300}}
SMALL["reproduce robustness"] = {"trials": 2, "steps": 90}
SMALL["reproduce coevolution"] = {"trials": 2, "generations": 2}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_examples_run_and_links_lead_somewhere(path):
    text = path.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (path.parent / target).exists(), target
    Path("examples").symlink_to(ROOT / "examples")
    Path("docs").mkdir()
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            Path("example.py").write_text(code)
            subprocess.run([sys.executable, "example.py"], check=True, timeout=300)
            continue
        for line in code.replace("\\\n", "").strip().splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "rovers":
                small = next((size for name, size in SMALL.items() if name in line), {})
                outcome = rovers(*arguments, **small)
                assert outcome.returncode == 0, (line, outcome.stderr)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == page()
