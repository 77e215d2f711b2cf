"""Turns a plan into a launch description that behaves inside other launch files."""

import time
import traceback
from contextlib import suppress
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from rover_coordination.errors import InputError, report
from rover_coordination.ros.launch.plan import Plan, Process
from rover_coordination.ros.launch.rviz import LINGERING
from rover_coordination.ros.process.parameters import ours, read_parameters
from rover_coordination.settings.scenario import NAMES, Scenario, default_text, describe


def launch_description(part: str) -> LaunchDescription:
    """The arguments are declared for `--show-args` alone, in a scope that no default leaks out of."""
    declared = {name: (default_text(name), describe(name)) for name in NAMES}
    if part != "swarm":
        declared["backend"] = ("real", describe("backend"))
    if part == "rover":
        declared = {"number": ("", "Which robot of the fleet this is, counting from 0.")} | declared
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in declared.items()
    ]
    return LaunchDescription(
        [OpaqueFunction(function=_actions, args=[part]), GroupAction(arguments)]
    )


def _actions(context: LaunchContext, part: str) -> list[Any]:
    include, configured = _own_include(), context.launch_configurations
    top = any(include is each for each in context.locals.event.launch_description.entities)
    if include:
        names = [normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments]
        passed = {
            name: configured[name] for name in (perform_substitutions(context, n) for n in names)
        }
    else:  # a parent's arguments cannot be told from ours, and these two are Nav2's too
        passed = {n: v for n, v in configured.items() if n not in ("autostart", "namespace")}
    try:
        plan = _plan(part, passed if top else ours(passed, strict=bool(include)), configured)
    except (InputError, OSError) as error:
        raise SystemExit(report(error)) from None
    return Swarm(plan, top).start()


def _own_include() -> Any:
    """The include that is being carried out. Launch does not tell, but visits it by recursion."""
    visited = (frame.f_locals.get("entity") for frame, _ in traceback.walk_stack(None))
    return next((each for each in visited if isinstance(each, IncludeLaunchDescription)), None)


def _plan(part: str, passed: dict[str, Any], configured: dict[str, Any]) -> Plan:
    """With what PushRosNamespace and SetParameter have set, since that changes what is started."""
    own = passed.get("namespace", "").strip("/")
    with suppress(InputError):  # the plan names any mistake that the parameters do not mend
        own = Scenario(
            **{name: value for name, value in passed.items() if name != "number"}
        ).namespace
    absolute = passed.get("namespace", "").startswith("/")
    pushed = "" if absolute else configured.get("ros_namespace", "")
    passed = passed | {"namespace": f"{pushed}/{own}".strip("/")}
    for_ros = ["--ros-args"]
    for each in configured.get("global_params", ()):
        for_ros += (
            ["-p", "{}:={}".format(*each)]
            if isinstance(each, tuple)
            else ["--params-file", str(each)]
        )
    node = "world" if part != "rover" else f"rover_{passed.get('number', 0)}"
    (parameters,) = read_parameters([node], passed["namespace"], for_ros) if for_ros[1:] else [{}]
    parameters.pop("autostart", None)  # it is one of Nav2's parameters too
    return Plan(part, passed, ours(parameters, strict=False))


class Swarm:
    """The end of its run ends its own processes, and the whole launch only if ours is the top file."""

    def __init__(self, plan: Plan, top: bool) -> None:
        self._plan, self._top, self._over = plan, top, False
        self._running: list[ExecuteProcess] = []
        self._rviz: ExecuteProcess | None = None  # it stays open after the run

    def start(self) -> list[ExecuteProcess]:
        for process in self._plan.processes:
            executable, *arguments = process.command
            node = dict(executable=executable, arguments=arguments, exec_name=process.name)
            namespace = f"/{self._plan.scenario.namespace}"
            self._running.append(Node(**node, namespace=namespace, **self._options(process)))
            if process.name == "rviz":
                self._rviz = self._running[-1]
        return list(self._running)

    def _options(self, process: Process) -> dict[str, Any]:
        return {
            "env": process.environment,
            "output": "screen",
            "on_exit": lambda event, context: self._on_exit(process, event, context),
            # Ctrl-C in a terminal does not reach a brake, and launch waits this long to tell it.
            "sigterm_timeout": "0.5" if process.name.startswith("brake") else "20",
        }

    def _on_exit(self, process: Process, event: Any, context: LaunchContext) -> list[Any]:
        self._running.remove(event.action)
        if context.is_shutdown or self._over:
            return []
        again, over = self._plan.after_exit(process, event.returncode, time.monotonic())
        if again:  # with the command as it was expanded in the scope of the include
            self._running.append(
                ExecuteProcess(cmd=event.cmd, name=again.name, **self._options(again))
            )
            return self._running[-1:]
        self._over = over
        if not over:
            return []
        failure = f"{process.name} failed with status {event.returncode}"
        if self._top and event.returncode:
            raise RuntimeError(failure)
        viewers = [each for each in self._running if each is self._rviz and not event.returncode]
        if self._top and not viewers:
            return [Shutdown(reason="the run is over")]
        if event.returncode:
            get_logger("rover_coordination").error(failure)
        elif self._top:
            get_logger("rover_coordination").info(LINGERING)
        self._plan.release()
        nodes = [each for each in self._running if each not in viewers]
        ending = [ShutdownProcess(process_matcher=matches_action(each)) for each in nodes]
        return [EmitEvent(event=each) for each in ending]
