"""The `rovers` command line. Heavy imports wait until a command runs."""

import argparse
import atexit
import gc
import os
import signal
import textwrap
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from rover_coordination import version
from rover_coordination.cli import amfl, control
from rover_coordination.errors import InputError, report
from rover_coordination.settings.arguments import assignments
from rover_coordination.settings.scenario import NAMES, SETTINGS, default_text, describe

INTERRUPTED = 130
AS_WRITTEN = argparse.RawDescriptionHelpFormatter


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def settings_help() -> str:
    lines, group = ["settings, as name:=value:"], ""
    for name in NAMES:
        if name in SETTINGS and SETTINGS[name].metadata["group"] != group:
            group = SETTINGS[name].metadata["group"]
            lines.append(f"\n{group}:")
        lines.append(f"  {name}:={default_text(name)}")
        lines.append(textwrap.indent(textwrap.fill(describe(name), 90), " " * 6))
    return "\n".join(lines)


def create_parser() -> Parser:
    parser = Parser(
        prog="rovers",
        description="Teams of rovers that learn to coordinate, and keep working when most break.",
        epilog="Try `rovers swarm faults:=actuator`. `rovers run --help` lists the settings.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and the commit")
    commands = parser.add_subparsers(dest="command", title="commands")
    epilog = settings_help()

    def command(name: str, about: str, listing: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=about, description=about, formatter_class=AS_WRITTEN)
        added.epilog = epilog if listing else None
        return added

    command("swarm", "run the live swarm on ROS 2")
    command("run", "run trials offline")
    sweep = command("sweep", "run a grid of offline runs; the same command and out:= resumes it")
    sweep.add_argument(
        "--over", action="append", default=[], metavar="NAME=A,B,C", help="an axis of the grid"
    )
    sweep.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to run on")
    reproduce = command("reproduce", "run a study's experiments, and draw its figures")
    reproduce.add_argument("paper", choices=["difference", "amfl", "robustness", "coevolution"])
    replay = command("replay", "turn a run folder into a GIF or an MP4", listing=False)
    replay.add_argument("folder", type=Path)
    replay.add_argument("--to", type=Path, metavar="FILE", help="default: replay.gif in the folder")
    replay.add_argument("--frames", default="500", help="at most so many, at 20 a second (500)")
    replay.add_argument("--width", default="800", help="in pixels (800)")
    replay.add_argument("--overwrite", action="store_true", help="replace the file if it exists")
    command("watch", "show a live swarm in a window; takes namespace:=NAME", listing=False)
    amfl.add_arguments(command("amfl", "train, extend and deploy a team for an ordered mission"))
    control.add_arguments(command("control", "start, stop or break a live swarm"))
    doctor = command("doctor", "check a fleet of real robots before it moves")
    doctor.add_argument("--seconds", default="5", help="how long to listen (5)")
    command("world", "run a real fleet's world node, on the base station")
    for name, nodes in (("rover", "rover node and guard"), ("guard", "guard alone")):
        on_board = command(name, f"run a real robot's {nodes}, on board")
        on_board.usage = f"rovers {name} fleet:=FILE number:=N  (its place in the file, from 0)"
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):  # background jobs start with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    # Numba and Matplotlib make a million objects that live to the end, and nothing here needs BLAS.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        parser = create_parser()
        options, words = parser.parse_known_args(arguments)
        if options.version or options.command is None:
            print(version.describe() if options.version else parser.format_help().rstrip())
            return 0
        settings = assignments(words)
        commands = import_module("rover_coordination.cli.commands")
        return getattr(commands, options.command)(options, settings) or 0
    except (InputError, OSError) as error:
        return report(error)
    except KeyboardInterrupt:
        return INTERRUPTED
