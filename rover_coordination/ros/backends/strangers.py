"""A simulation's commands must never reach a real base that runs on the same computer."""

from typing import Any

from rover_coordination.errors import InputError


class Listeners:
    """Those of a simulated robot's commands. The topics are given whole."""

    def __init__(self, node: Any, cmd_vel: str, odom: str) -> None:
        self._node, self._cmd_vel, self._odom, self._checked = node, cmd_vel, odom, 0

    def all_known(self, count: int) -> bool:
        """Given how many there are. It raises an error for one that looks like a real base."""
        if count == self._checked:
            return True
        node, own = self._node, self._cmd_vel.rpartition("/")[0]
        listeners = _nodes(node.get_subscriptions_info_by_topic(self._cmd_vel))
        if len(listeners) < count or any("UNKNOWN" in name for _, name in listeners):
            return False
        odometers = _nodes(node.get_publishers_info_by_topic(self._odom))
        for namespace, name in set(listeners) - {(node.get_namespace(), "simulator")}:
            if namespace == own or (namespace, name) in odometers:
                raise InputError(
                    f"the node {name} listens on {self._cmd_vel} and looks like a real base; "
                    "simulate under another namespace, or drive it with backend:=real"
                )
        self._checked = count
        return True


def _nodes(endpoints: list[Any]) -> list[tuple[str, str]]:
    return [(each.node_namespace, each.node_name) for each in endpoints]
