"""What the swarm's nodes have in common."""

import json
import math
import time
from array import array
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

import numpy as np
from builtin_interfaces.msg import Time
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from rover_coordination.ros.process.fingerprint import fingerprint, mismatch
from rover_coordination.safety.timing import clock
from rover_coordination.settings.groups import GROUPS
from rover_coordination.settings.scenario import Scenario, describe

LINGER = 2.0  # seconds for which a node still answers after the end of the run


def best_effort(depth: int) -> QoSProfile:
    """Takes from any publisher, and suits messages that are sent again if they are lost."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


LATEST = best_effort(1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_HISTORY = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class SwarmNode(Node):
    learns = True  # whether the settings of learning matter to it

    sim_time: ClassVar[Any] = None  # the process's `SimClock`, if it is on simulated time

    def __init__(self, name: str, scenario: Scenario, serves_parameters: bool = True) -> None:
        super().__init__(
            name,
            namespace=f"/{scenario.namespace}",
            parameter_overrides=[Parameter("use_sim_time", value=self.sim_time is not None)],
            start_parameter_services=serves_parameters,
        )
        self.serves_parameters = serves_parameters
        for subscription in list(self.subscriptions):  # to /clock, which `sim_time` hears for all
            self.destroy_subscription(subscription)
        self.clock = self.sim_time or self.get_clock()
        self.scenario, self.digest = scenario, fingerprint(scenario, self.learns)
        self._leave_at = math.inf
        self._warned: dict[str, float] = {}
        # Declaring these one by one would take seconds for a large team, and flood /parameter_events.
        parameters, descriptors = _parameters(scenario)
        self._parameters.update(parameters | self._parameters)
        self._descriptors.update(descriptors)

    def now(self) -> float:
        """The mission's time, in seconds."""
        return float(self.sim_time.seconds()) if self.sim_time else clock()

    @property
    def done(self) -> bool:
        return time.monotonic() >= self._leave_at

    def leave_after(self, seconds: float) -> None:
        self._leave_at = min(self._leave_at, time.monotonic() + seconds)

    def ready(self) -> None:
        """Called once the process runs its nodes, and would close them on a signal."""

    def close(self) -> None:
        """Called once before the process ends, while ROS still works."""

    def frame(self, name: str) -> str:
        """A TF frame of this swarm's own. Swarms share only `map`."""
        return name if name == "map" else f"{self.scenario.namespace}/{name}".lstrip("/")

    def every(self, seconds: float, callback: Callable[[], None], wall: bool = False) -> Any:
        """A timer on the mission's time, unless `wall`. Setting the system's clock affects none."""
        if self.sim_time and not wall:
            return self.sim_time.every(seconds, callback)
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def serve(
        self, name: str, action: Callable[[Any], tuple[Any, ...]], kind: Any = Trigger
    ) -> None:
        """The action returns the reply's first fields, which are a success and a message."""

        def respond(request: Any, response: Any) -> Any:
            for field, value in zip(
                response.get_fields_and_field_types(), action(request), strict=False
            ):
                setattr(response, field, value)
            return response

        self.create_service(kind, name, respond)

    def warn(self, message: str) -> None:
        """Log a warning, at most once in five seconds for messages that begin alike."""
        if time.monotonic() >= self._warned.get(message[:20], 0.0):
            self._warned[message[:20]] = time.monotonic() + 5.0
            self.get_logger().warning(message)

    def warn_of(self, error: OSError | None, attempt: str) -> None:
        if error:
            self.warn(f"cannot {attempt}, and will try again: {error}")

    def agrees_with_world(self, message: Any) -> bool:
        if differing := mismatch(self.digest, message.settings):
            self.warn(f"ignoring the world node, which differs in {differing}")
        return not differing


@cache
def _parameters(scenario: Scenario) -> tuple[dict[str, Parameter], dict[str, ParameterDescriptor]]:
    """Every setting, read-only. ROS has no nested lists or mappings, so those are text."""
    parameters, descriptors = {}, {}
    for name, value in scenario.as_plain(*GROUPS).items():
        parameter = Parameter(
            name, value=json.dumps(value) if isinstance(value, list | dict) else value
        )
        about = {"type": parameter.type_.value, "description": describe(name), "read_only": True}
        parameters[name], descriptors[name] = parameter, ParameterDescriptor(name=name, **about)
    return parameters, descriptors


def stamp_of(step: int, seconds_per_step: float) -> tuple[int, int]:
    return divmod(round(step * seconds_per_step * 1e9), 10**9)


def time_of(step: int, seconds_per_step: float) -> Time:
    seconds, nanoseconds = stamp_of(step, seconds_per_step)
    return Time(sec=seconds, nanosec=nanoseconds)


def fields_of[T](message: Any, kind: type[T]) -> T:
    """A message as the named tuple that code without ROS takes."""
    return kind(*(getattr(message, name) for name in kind._fields))  # type: ignore[attr-defined]


def sequence(values: np.ndarray) -> array:
    """A NumPy array as rclpy stores it, which spares a check of each element."""
    return array(values.dtype.char, values.tobytes())
