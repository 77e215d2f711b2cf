"""One function per command. Each imports only what it needs, so that it starts quickly."""

import sys
from argparse import Namespace
from contextlib import closing
from importlib import import_module

from rover_coordination.cli import amfl as amfl_command
from rover_coordination.cli import control as control_command
from rover_coordination.errors import InputError
from rover_coordination.progress import COMPILING, Progress
from rover_coordination.ros.process.installation import require_ros
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import entries, number, whole


def start(options: Namespace, settings: dict[str, str]) -> int:
    from rover_coordination.ros.launch.plan import Plan
    from rover_coordination.ros.launch.supervisor import supervise

    plan = Plan(options.command, settings, {})
    print(f"Starting; {COMPILING}.", file=sys.stderr)
    return supervise(plan)


swarm = world = rover = guard = start


def doctor(options: Namespace, settings: dict[str, str]) -> int:
    scenario = Scenario(**{"backend": "real"} | settings)
    seconds = number(1, 600).parse("--seconds", options.seconds)
    if scenario.backend != "real":
        raise InputError("the doctor is for backend:=real")
    require_ros()
    from rover_coordination.ros.tools.doctor import examine

    problems = examine(scenario, seconds)
    print("\n".join(problems) or f"All {scenario.rovers} robots are ready.")
    return 1 if problems else 0


def run(options: Namespace, settings: dict[str, str]) -> None:
    scenario = Scenario(**settings)
    from rover_coordination.results.folder import open_run
    from rover_coordination.training.runner import Batch, run_into

    batch = Batch(scenario)
    with open_run(scenario) as output:
        try:
            with closing(Progress(scenario.trials * scenario.steps, "steps")) as progress:
                run_into(output, batch, progress)
        except KeyboardInterrupt:
            if batch.steps_done:
                print(f"\n{batch.result().summary()}\nResults: {output.current}")
            raise
    print(f"{batch.result().summary()}\nResults: {output.path}")


def sweep(options: Namespace, settings: dict[str, str]) -> None:
    from rover_coordination.studies.grid import parse_axes
    from rover_coordination.studies.sweep import sweep_into_folder

    result = sweep_into_folder(parse_axes(options.over), settings, options.cluster)
    print(f"{result.summary()}\n\nResults: {result.folder}")


def reproduce(options: Namespace, settings: dict[str, str]) -> None:
    study = import_module(f"rover_coordination.studies.{options.paper}")
    folder, report = study.reproduce(settings)
    print(f"{report}\nFigures, data and this report: {folder}")


def replay(options: Namespace, settings: dict[str, str]) -> None:
    entries("option", settings, ["--to", "--frames", "--width", "--overwrite"])
    frames = whole(1, 3000).parse("--frames", options.frames)
    width = whole(200, 4000).parse("--width", options.width)
    from rover_coordination.views.replay import replay

    print(replay(options.folder, options.to, frames, width, options.overwrite))


def watch(options: Namespace, settings: dict[str, str]) -> None:
    namespace = Scenario(**settings).namespace
    require_ros()
    from rover_coordination.ros.tools.watch import watch

    watch(namespace)


amfl, control = amfl_command.run, control_command.run
