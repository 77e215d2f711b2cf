"""Which code this is. A build runs this file, and keeps what it prints as commit.txt beside it."""

import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

VERSION = "0.1.0"


@cache
def commit() -> str:
    """That of the checkout, with `-dirty` if it has been edited; or that of the build."""
    checkout, built = Path(__file__).resolve().parents[1], Path(__file__).with_name("commit.txt")
    with suppress(OSError, subprocess.CalledProcessError):
        if not (checkout / ".git").exists():
            return built.read_text().strip()
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.check_output(
            command, cwd=checkout, text=True, stderr=subprocess.DEVNULL
        ).strip()
    return "unknown"


def describe() -> str:
    return f"rover_coordination {VERSION}, commit {commit()}"


if __name__ == "__main__":
    print(commit())
