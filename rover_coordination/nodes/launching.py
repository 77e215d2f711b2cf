"""Turns a plan into a launch description."""

import sys
from typing import Any

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

from launch import LaunchContext, LaunchDescription
from rover_coordination.errors import REFUSED, InputError, report
from rover_coordination.live.plan import Process, plan
from rover_coordination.settings.scenario import NAMES, SCENARIO_HELP, SETTINGS, describe


def launch_description() -> LaunchDescription:
    """Settings are declared only after the typed ones are read, so a scenario file keeps its say."""
    arguments = [DeclareLaunchArgument("scenario", default_value="", description=SCENARIO_HELP)]
    arguments += [
        DeclareLaunchArgument(
            name, default_value=each.metadata["default"], description=describe(name)
        )
        for name, each in SETTINGS.items()
    ]
    return LaunchDescription([OpaqueFunction(function=_actions), *arguments])


def _actions(context: LaunchContext) -> list[Any]:
    # A launch file that includes this one has arguments of its own, which are not mistakes.
    included = not any(word.endswith("swarm.launch.py") for word in sys.argv)
    typed = {
        name: value
        for name, value in context.launch_configurations.items()
        if name in NAMES or not included
    }
    try:
        return [_execute(process) for process in plan(typed)]
    except (InputError, OSError) as error:
        raise SystemExit(report(error)) from None


def _execute(process: Process) -> ExecuteProcess:
    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        if context.is_shutdown or not (process.essential or event.returncode == REFUSED):
            return None
        if event.returncode:
            raise RuntimeError(f"{process.name} failed with status {event.returncode}")
        return Shutdown(reason="the run is over")

    return ExecuteProcess(
        cmd=process.command,
        name=process.name,
        env=process.environment,
        output="screen",
        on_exit=on_exit,
    )
