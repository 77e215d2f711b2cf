"""Where the shipped configuration and the user's cache are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
# An installation has config/ inside the package; a checkout has it alongside.
CONFIG = PACKAGE / "config" if (PACKAGE / "config").is_dir() else PACKAGE.parent / "config"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "rover_coordination"
