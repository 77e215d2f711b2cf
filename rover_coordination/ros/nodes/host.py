"""A process that hosts one or more nodes."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rover_coordination.errors import InputError, report
from rover_coordination.ros.process.installation import require_ros
from rover_coordination.ros.process.isolation import (
    CONFINABLE,
    already_running,
    avoid_shared_memory,
    confine,
    reserve,
)
from rover_coordination.ros.process.launcher import LAUNCHER
from rover_coordination.ros.process.limits import check_live
from rover_coordination.ros.process.parameters import node_scenarios
from rover_coordination.ros.process.terminal import ignore_job_control, never_block_on_output
from rover_coordination.settings.arguments import assignments
from rover_coordination.settings.registry import BACKENDS, load
from rover_coordination.settings.scenario import Scenario

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LISTENING_FOR_TWINS = 3.0


def main(names: str | None = None, arguments: list[str] | None = None) -> int:
    """By default, run the node that this script is named after; a rover or guard needs `number:=N`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until nodes run, there is nothing to save
    try:
        words = sys.argv[1:] if arguments is None else arguments
        split = words.index("--ros-args") if "--ros-args" in words else len(words)
        nodes, for_ros = (names or Path(sys.argv[0]).name).split(","), words[split:]
        scenarios = node_scenarios(nodes, assignments(words[:split]), for_ros)
        if nodes[0].startswith(("guard", "brake")):
            for_ros += _prepare_to_stop_robots(nodes[0])
        for scenario in set(scenarios.values()):
            check_live(scenario)
        require_ros()
        reservations = [reserve(scenario.namespace, name) for name in scenarios]
        _host(scenarios, for_ros)
        del reservations
    except (InputError, OSError) as error:
        return report(error)
    return 0


def _prepare_to_stop_robots(node: str) -> list[str]:
    """Free this process of its terminal and its log file. Returns the ROS arguments for that."""
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # it must be small, and quick to restart
    ignore_job_control()
    never_block_on_output()
    if node.startswith("brake") and LAUNCHER in os.environ:
        os.setpgid(0, 0)  # so that no signal to the whole job takes the guard and the brake at once
    return ["--ros-args", "--disable-external-lib-logs"]


def start_ros(scenario: Scenario, arguments: list[str] | None = None) -> None:
    """Start rclpy on the network that the scenario allows, leaving signals to the caller."""
    if not scenario.network:
        confine(os.environ)
    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import get_rmw_implementation_identifier

    middleware = get_rmw_implementation_identifier()
    if not scenario.network and middleware not in CONFINABLE:
        raise InputError(
            f"a swarm on {middleware} cannot be kept on this computer; set "
            f"RMW_IMPLEMENTATION={CONFINABLE[0]}, or accept that with network:=true"
        )
    if scenario.network and middleware.startswith("rmw_fastrtps"):
        avoid_shared_memory(os.environ)
        os.environ["ROS_SUPER_CLIENT"] = "true"  # or a discovery server hides most of the graph
    try:
        rclpy.init(args=arguments or [], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {error}") from None


def create_executor() -> Any:
    """The events executor is five times as fast here as the default one."""
    from rclpy.experimental.events_executor import EventsExecutor

    return EventsExecutor()


def _create(name: str, scenario: Scenario) -> Any:
    (kind, _, number), backend = name.partition("_"), load(BACKENDS, scenario.backend)(scenario)
    if (node := backend.create_node(kind, int(number or 0))) is None:
        raise InputError(f"backend:={scenario.backend} has no {kind} node")
    return node


def _refuse_twins(namespace: str, names: list[str]) -> None:
    """Reservations cover one computer; on a network, look for nodes with our names first."""
    import rclpy

    probe = rclpy.create_node(f"_probe_{os.getpid()}", use_global_arguments=False)
    time.sleep(LISTENING_FOR_TWINS)
    present = probe.get_node_names_and_namespaces()
    probe.destroy_node()
    for name in names:
        if (name, f"/{namespace}") in present:
            raise InputError(already_running(namespace, name))


def _host(scenarios: dict[str, Scenario], for_ros: list[str]) -> None:
    first, launcher = next(iter(scenarios.values())), int(os.environ.get(LAUNCHER, 0))
    start_ros(first, for_ros)
    import rclpy

    from rover_coordination.ros.nodes.node import SwarmNode
    from rover_coordination.ros.nodes.parameter_services import start_when_asked
    from rover_coordination.ros.nodes.sim_time import ClockListener

    guarded, executor, signals = (
        load(BACKENDS, first.backend).guarded,
        create_executor(),
        list[int](),
    )

    def wanted() -> bool:
        return not signals and launcher in (0, os.getppid())

    # On hardware the world listens for a twin, since a respawned node would see its own ghost here.
    if first.network and not guarded:
        _refuse_twins(first.namespace, list(scenarios))
    if listener := first.use_sim_time and guarded and ClockListener(first.namespace):
        SwarmNode.sim_time = listener.clock
        executor.add_node(listener)
        listener.catch_up(executor, wanted)
    nodes = [_create(*named) for named in scenarios.items()]
    if listener:
        listener.catch_up(executor, wanted)
    start_when_asked(nodes)
    for node in nodes:
        executor.add_node(node)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    gc.freeze()  # or each collection walks all of Numba's objects
    with ExitStack() as closing:  # so that one node's failure cannot keep another from stopping
        closing.callback(rclpy.shutdown)
        closing.callback(executor.shutdown)
        for node in nodes:
            node.ready()
            closing.callback(node.close)
        _spin(executor, nodes[0], lambda: wanted() and not nodes[0].done, guarded)


def _spin(executor: Any, node: Any, going: Callable[[], bool], guarded: bool) -> None:
    """Robots must stop at once, but a simulation is slower for asking after every callback."""
    from rclpy.task import Future

    over = Future()
    if not guarded:
        node.every(0.1, lambda: going() or over.set_result(None), wall=True)
    while going():  # without a timeout, the executor burns a core when idle, and can hang
        executor.spin_once(0.1) if guarded else executor.spin_until_future_complete(over, 1.0)
