"""The guard's node: a small process of its own, and the only one that makes a real base move."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from rover_coordination.hardware.guard import OUT, PERIOD, STILL, Guard
from rover_coordination.hardware.laser import nearest_points
from rover_coordination.hardware.memory import memory_path
from rover_coordination.msg import RobotState, Traffic
from rover_coordination.nodes.base import LATEST, SwarmNode, time_of
from rover_coordination.nodes.bases import FIX_QOS, FIX_TYPE, Base, planar, stamp_seconds
from rover_coordination.settings.scenario import Scenario

HANDOVER = 0.5  # seconds of zero commands, after which a robot that is taken out is left alone


class GuardNode(SwarmNode):
    learns = False

    def __init__(self, scenario: Scenario, number: int) -> None:
        super().__init__(f"guard_{number}", scenario, start_parameter_services=False)
        self._base = base = Base(scenario, number)
        self._guard = guard = Guard(
            scenario, number, memory_path(scenario.namespace, self.get_name())
        )
        self._state = RobotState(rover=number, settings=self.digest)
        self._in_charge_at = time.monotonic()
        self._commands: Any = None
        self._states = self.create_publisher(RobotState, "world/robots", LATEST)
        self._pulses = self.create_publisher(Bool, f"rover_{number}/moving", LATEST)
        self.create_subscription(Bool, "estop", self._take_estop, 10)
        self.create_subscription(Traffic, "world/traffic", self._take_traffic, LATEST)
        self.create_subscription(TwistStamped, f"rover_{number}/move", self._take_move, LATEST)
        self.create_subscription(base.pose_type, base.pose, self._take_pose, LATEST)
        self.create_subscription(LaserScan, base.scan, self._take_scan, LATEST)
        if base.fix:
            self.create_subscription(FIX_TYPE, base.fix, self._take_fix, FIX_QOS)
        self._serve("take_out", guard.take_out)
        self._serve("put_back", lambda: guard.put_back(time.monotonic(), at_start=False))
        self._serve("put_back_at_start", lambda: guard.put_back(time.monotonic(), at_start=True))
        self.every(PERIOD, self._control)
        self.every(0.5, self._check_wiring)

    def _serve(self, name: str, action: Callable[[], str]) -> None:
        def respond(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            refusal = action()
            response.success = not refusal
            response.message = f"{self._base.name}: {refusal or 'done'}"
            self._control()
            return response

        self.create_service(Trigger, f"rover_{self._state.rover}/{name}", respond)

    def _take_estop(self, message: Bool) -> None:
        if message.data:
            self._guard.estop()
            self._control()

    def _take_traffic(self, traffic: Traffic) -> None:
        if self.agrees_with_world(traffic):
            self._guard.take_traffic(time.monotonic(), traffic)
        elif traffic.estop:
            self._guard.estop()

    def _take_move(self, move: TwistStamped) -> None:
        self._guard.take_move(
            time.monotonic(), move.header.stamp, move.twist.linear.x, move.twist.linear.y
        )

    def _take_pose(self, message: Any) -> None:
        self._guard.take_reading(time.monotonic(), stamp_seconds(message), planar(message))

    def _take_fix(self, message: Any) -> None:
        self._guard.localizer.take_fix(stamp_seconds(message), planar(message))

    def _take_scan(self, scan: LaserScan) -> None:
        beams = scan.ranges, scan.angle_min, scan.angle_increment, (scan.range_min, scan.range_max)
        self._guard.take_scan(time.monotonic(), nearest_points(self._base.profile, *beams))

    def _check_wiring(self) -> None:
        base, fault = self._base, ""
        if base.twist not in base.twists_heard(self):
            fault = f"nothing listens for {base.twist.__name__} on {base.cmd_vel}"
        if self.count_publishers(base.pose) > 1:
            fault = f"more than one publisher on {base.pose}"
        self._guard.wiring_fault = fault

    def _control(self) -> None:
        guard, state, now = self._guard, self._state, time.monotonic()
        self._commands = self._commands or self._base.connect(self)
        self._send(guard.command(now))
        pose, condition = guard.pose(now), guard.condition(now)
        if condition != state.condition:
            self.get_logger().info(f"{self._base.name}: {condition or 'driving'}")
        state.located, state.pose[:] = pose is not None, pose or STILL
        state.condition, state.failed = condition, bool(guard.failure(now))
        state.latch = guard.memory.latch
        self._states.publish(state)
        try:
            guard.remember()
        except OSError as error:
            guard.estop()
            self.warn(f"e-stopped, because an e-stop could not be remembered: {error}")

    def _send(self, command: tuple[float, float, float]) -> None:
        memory, now = self._guard.memory, time.monotonic()
        if memory.trouble != OUT or memory.latch:
            self._in_charge_at = now
        if self._commands is None or now - self._in_charge_at > HANDOVER:
            return
        twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, command)
        if self._base.twist is TwistStamped:
            twist = TwistStamped(twist=twist)
            # Bases drop commands that look old, so use the clock that stamps their odometry.
            if self.scenario.localization != "pose":
                twist.header.stamp = time_of(1, self._guard.localizer.source_time(now))
        self._commands.publish(twist)
        self._pulses.publish(Bool(data=any(command)))

    def close(self) -> None:
        for _ in range(3):
            self._send(STILL)
            time.sleep(0.01)
