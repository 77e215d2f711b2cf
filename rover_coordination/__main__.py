"""`python -m rover_coordination` is the `rovers` command."""

import sys

from rover_coordination.cli.main import main

sys.exit(main())
