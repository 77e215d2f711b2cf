"""Turns a plan into a launch description."""

import sys
from typing import Any

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

from launch import LaunchContext, LaunchDescription
from rover_coordination.errors import REFUSED, InputError, report
from rover_coordination.live.plan import Process, plan
from rover_coordination.settings.scenario import NAMES, default_text, describe


def launch_description(part: str) -> LaunchDescription:
    """Settings are declared only after the typed ones are read, so a scenario file keeps its say."""
    declared = {name: (default_text(name), describe(name)) for name in NAMES}
    if part != "swarm":
        declared["backend"] = ("real", describe("backend"))
    if part == "rover":
        declared = {
            "number": ("", "Which robot of the fleet this is, counting from 0."),
            **declared,
        }
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in declared.items()
    ]
    return LaunchDescription([OpaqueFunction(function=_actions, args=[part, declared]), *arguments])


def _actions(context: LaunchContext, part: str, declared: dict[str, Any]) -> list[Any]:
    # A launch file that includes this one has arguments of its own, which are not mistakes.
    included = not any(word.endswith(f"{part}.launch.py") for word in sys.argv)
    typed = {
        name: value
        for name, value in context.launch_configurations.items()
        if name in declared or not included
    }
    try:
        return [_execute(process) for process in plan(part, typed)]
    except (InputError, OSError) as error:
        raise SystemExit(report(error)) from None


def _execute(process: Process) -> ExecuteProcess:
    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        crashed = event.returncode not in (0, REFUSED)
        if context.is_shutdown or (process.respawn and crashed):
            return None
        if not (process.essential or event.returncode == REFUSED):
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
        respawn=process.respawn,
        respawn_delay=0.05,
    )
