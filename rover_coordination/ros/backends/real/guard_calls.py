"""The world's calls of a guard's services, for an operator in RViz."""

from typing import Any

from std_srvs.srv import Trigger

from rover_coordination.ros.nodes.world import WorldNode

INTERVAL, PATIENCE = 0.25, 2.0  # seconds; an old put_back must not make a robot move


class GuardCalls:
    def __init__(self, node: WorldNode) -> None:
        self._node, self._clients = node, dict[str, Any]()

    def ask(self, rover: int, action: str, cause: str) -> None:
        """The guard notes in events.csv what it has done. A new client takes a moment to find it."""
        node, name, asked_at = self._node, f"rover_{rover}/{action}", self._node.now()
        client = self._clients[name] = self._clients.get(name) or node.create_client(Trigger, name)
        node.log("request", f"{action}; {cause}", rover)

        def attempt() -> None:
            if node.now() - asked_at > PATIENCE:
                node.warn(f"nothing answers on {name}")
                node.log("refusal", f"{action}; {cause}; its guard does not answer", rover)
            elif client.service_is_ready():
                client.call_async(Trigger.Request())
            else:
                return
            timer.cancel()

        timer = node.every(INTERVAL, attempt, wall=True)
