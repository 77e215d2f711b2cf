"""`rovers control`: an operator's messages and calls, for where the `ros2` tools are not at hand."""

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from rover_coordination.errors import InputError
from rover_coordination.msg import Fault
from rover_coordination.srv import AddPoi, Inject, RemovePoi

SERVICES = {"inject": Inject, "add_poi": AddPoi, "remove_poi": RemovePoi}
PATIENCE = 10.0
DISCOVERY = 2.0  # seconds in which all of a swarm's nodes are found


class Operator:
    """Like any ROS tool, it looks for the swarm where the shell's ROS variables say."""

    def __init__(self, namespace: str) -> None:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"control_{os.getpid()}", namespace=f"/{namespace}")

    def close(self) -> None:
        rclpy.shutdown()

    def _wait(self, condition: Callable[[], Any], seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not condition() and time.monotonic() < end:
            rclpy.spin_once(self._node, timeout_sec=0.02)
        return bool(condition())

    def _await(self, condition: Callable[[], Any], name: str) -> None:
        if not self._wait(condition, PATIENCE):
            raise InputError(self._no_answer(name))

    def _no_answer(self, name: str) -> str:
        where = self._node.resolve_topic_name(name)
        return f"nothing answers on {where}; check namespace and ROS_DOMAIN_ID"

    def estop(self) -> tuple[bool, str]:
        """Repeated, so that it reaches each node as soon as that is found."""
        publisher = self._node.create_publisher(Bool, "estop", 10)
        self._node.create_timer(0.05, lambda: publisher.publish(Bool(data=True)))
        self._await(publisher.get_subscription_count, "estop")
        self._wait(lambda: False, DISCOVERY)
        return True, f"e-stop sent to {publisher.get_subscription_count()} nodes"

    def fault(self, **fields: Any) -> tuple[bool, str]:
        publisher = self._node.create_publisher(Fault, "faults", 10)
        self._await(publisher.get_subscription_count, "faults")
        self._wait(lambda: False, DISCOVERY / 2)  # the other side matches separately
        publisher.publish(Fault(**fields))
        self._wait(lambda: False, DISCOVERY / 4)
        return True, "sent; the world node logs what it does"

    def call(self, service: str, **fields: Any) -> tuple[bool, str]:
        kind = SERVICES.get(service, Trigger)
        client = self._node.create_client(kind, service)
        self._await(client.service_is_ready, service)
        self._wait(lambda: False, DISCOVERY / 8)
        reply = client.call_async(kind.Request(**fields))
        self._await(reply.done, service)
        return reply.result().success, reply.result().message

    def call_each(self, services: list[str]) -> list[tuple[bool, str]]:
        """Each is called as soon as it is found, so that a silent robot holds up no other."""
        clients = {name: self._node.create_client(Trigger, name) for name in services}
        found_at, replies = dict[str, float](), dict[str, Any]()

        def all_answered() -> bool:
            for name, client in clients.items():
                if name not in replies and client.service_is_ready():
                    waited = time.monotonic() - found_at.setdefault(name, time.monotonic())
                    if waited > DISCOVERY / 8:  # the other side matches separately
                        replies[name] = client.call_async(Trigger.Request())
            return len(replies) == len(clients) and all(reply.done() for reply in replies.values())

        self._wait(all_answered, PATIENCE)
        results = {name: reply.result() for name, reply in replies.items() if reply.done()}
        return [
            (results[name].success, results[name].message)
            if name in results
            else (False, self._no_answer(name))
            for name in clients
        ]
