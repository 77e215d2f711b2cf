"""A process that hosts one or more nodes."""

import gc
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from rover_coordination.errors import InputError, report
from rover_coordination.live.installation import require_ros
from rover_coordination.live.isolation import CONFINABLE, already_running, confine, reserve
from rover_coordination.live.plan import LAUNCHER, check_live
from rover_coordination.nodes.arguments import node_settings
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import whole

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LISTENING_FOR_TWINS = 3.0


def main(names: str | None = None, arguments: list[str] | None = None) -> int:
    """By default, run the node that this script is named after; a rover needs `number:=N`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until nodes run, there is nothing to save
    try:
        nodes = (names or Path(sys.argv[0]).name).split(",")
        settings, for_ros = node_settings(
            sys.argv[1:] if arguments is None else arguments, nodes[0]
        )
        number = settings.pop("number", 0)
        scenario = Scenario(**settings)
        if nodes == ["rover"]:
            nodes = [f"rover_{whole(0, scenario.rovers - 1).parse('number', number)}"]
        check_live(scenario)
        require_ros()
        reservations = [reserve(scenario.namespace, name) for name in nodes]
        _host(scenario, nodes, for_ros)
        del reservations
    except (InputError, OSError) as error:
        return report(error)
    return 0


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
    rclpy.init(args=arguments or [], signal_handler_options=SignalHandlerOptions.NO)


def create_executor() -> Any:
    """The events executor is five times as fast here, but Humble does not have it."""
    try:
        from rclpy.experimental.events_executor import EventsExecutor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor

        return SingleThreadedExecutor()
    return EventsExecutor()


def _create(name: str, scenario: Scenario) -> Any:
    if name == "world":
        from rover_coordination.nodes.lockstep import LockstepWorld

        return LockstepWorld(scenario)
    if name == "simulator":
        from rover_coordination.nodes.simulator import SimulatorNode

        return SimulatorNode(scenario)
    from rover_coordination.nodes.rover import RoverNode

    return RoverNode(scenario, int(name.removeprefix("rover_")))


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


def _host(scenario: Scenario, names: list[str], for_ros: list[str]) -> None:
    start_ros(scenario, for_ros)
    import rclpy

    if scenario.network:
        _refuse_twins(scenario.namespace, names)
    nodes = [_create(name, scenario) for name in names]
    executor = create_executor()
    for node in nodes:
        executor.add_node(node)
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.append(number))
    gc.freeze()  # or each collection walks all of Numba's objects
    launcher = int(os.environ.get(LAUNCHER, 0))
    try:
        # spin() would burn a core when idle, and has hung runs with several processes.
        while not signals and not nodes[0].done and launcher in (0, os.getppid()):
            executor.spin_once(0.1)
    finally:
        for node in nodes:
            node.close()
        executor.shutdown()
        rclpy.shutdown()
