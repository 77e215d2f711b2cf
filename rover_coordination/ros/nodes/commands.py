"""What an operator can ask of the world node, by service, by topic or from RViz."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from rover_coordination.errors import InputError
from rover_coordination.msg import Fault
from rover_coordination.settings.poi_events import poi_change
from rover_coordination.srv import AddPoi, Inject, RemovePoi
from rover_coordination.tasks import poi_requests


class Commands:
    """Each takes its cause first, for events.csv, and raises an InputError to refuse."""

    def __init__(self, node: Any) -> None:
        self._node, self._task = node, node.task
        services = {"add_poi": AddPoi, "remove_poi": RemovePoi}
        services |= dict.fromkeys(("start", "pause", "release_estop"), Trigger)
        services |= {"inject": Inject} if hasattr(node.task, "inject") else {}
        for name, kind in services.items():
            node.serve(name, partial(self._answer, name), kind)
        node.create_subscription(Fault, "faults", self._take_fault, 100)
        node.create_subscription(Bool, "estop", self._take_estop, 10)
        node.create_subscription(PointStamped, "clicked_point", self._take_click, 10)

    def run(self, name: str, cause: str, *arguments: Any) -> tuple[Any, ...]:
        """Returns the fields of a service's reply."""
        command: Callable[..., tuple[Any, ...]] = getattr(self, f"_{name}")
        try:
            return True, *command(cause, *arguments)
        except InputError as error:
            self._node.get_logger().warning(f"refusing {name} ({cause}): {error}")
            self._node.log("refusal", f"{name}; {cause}; {error}")
            return False, str(error)

    def _answer(self, name: str, request: Any) -> tuple[Any, ...]:
        fields = (getattr(request, field) for field in request.get_fields_and_field_types())
        return self.run(name, "service", *fields)

    def _take_fault(self, fault: Fault) -> None:
        self.run("fault", "faults topic", fault)

    def _take_estop(self, asked: Bool) -> None:
        if asked.data:
            self._node.estop("asked for on the topic")

    def _take_click(self, click: PointStamped) -> None:
        x, y = round(click.point.x, 3), round(click.point.y, 3)
        self.run("add_poi", "clicked_point", x, y, 0, click.header.frame_id)

    def _start(self, cause: str) -> tuple[str]:
        node = self._node
        if node.estopped:
            raise InputError("e-stopped; call release_estop first")
        started, remark = node.stepper.start()
        if not started:
            raise InputError(f"not started: {remark}")
        node.running = True
        node.log("start", cause + remark)
        return (f"started{remark}",)

    def _pause(self, cause: str) -> tuple[str]:
        self._node.running = False
        self._node.log("pause", cause)
        return ("paused; call start to go on",)

    def _estop(self, cause: str) -> tuple[()]:
        """Guards latch when the world's next message says so."""
        self._node.estop(f"asked for in {cause}")
        return ()

    def _take_out(self, cause: str, rover: int) -> tuple[()]:
        self._node.stepper.take_out(rover, True, cause)
        return ()

    def _put_back(self, cause: str, rover: int) -> tuple[()]:
        self._node.stepper.take_out(rover, False, cause)
        return ()

    def _release_estop(self, cause: str) -> tuple[str]:
        self._node.stepper.release_estop()
        self._node.estopped = False
        self._node.log("release_estop", cause)
        return ("released; call start to move again",)

    def _fault(self, cause: str, fault: Fault) -> tuple[()]:
        for event in self._task.requested(fault):
            self._node.request(event, cause)
        return ()

    def _inject(self, cause: str, pool: str, path: str) -> tuple[str]:
        reply = self._task.inject(pool, path)
        self._node.log("inject", f"{path}; {cause}; {reply}")
        return (reply,)

    def _add_poi(
        self, cause: str, x: float, y: float, value: float, frame: str = "map"
    ) -> tuple[str, int]:
        if frame not in ("map", ""):
            raise InputError(f"the point must be in the frame map, not {frame}")
        event = poi_requests.addition(self._task, self._node.waiting(), x, y, value)
        self._node.request(event, cause)
        number, _ = poi_change(event)
        return f"added POI {number}", number

    def _remove_poi(self, cause: str, number: int) -> tuple[str]:
        self._node.request(poi_requests.removal(self._task, self._node.waiting(), number), cause)
        return (f"removed POI {number}",)
