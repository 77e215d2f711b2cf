"""The guard's node: a small process of its own, and the only one that makes a real base move."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from rover_coordination.msg import Note, RobotState, Traffic
from rover_coordination.ros.backends.real.amcl import AmclCalls
from rover_coordination.ros.backends.real.base_topics import (
    FIX_TYPE,
    Base,
    laser_points,
    planar,
    stamp_seconds,
)
from rover_coordination.ros.backends.real.motors import MotorSwitch
from rover_coordination.ros.backends.real.states import state_of
from rover_coordination.ros.backends.real.tf_pose import TfPose
from rover_coordination.ros.nodes.node import (
    LATCHED,
    LATEST,
    SwarmNode,
    best_effort,
    fields_of,
    time_of,
)
from rover_coordination.ros.process.launcher import is_respawned
from rover_coordination.ros.process.terminal import JobControl
from rover_coordination.safety import messages
from rover_coordination.safety.guard import Guard
from rover_coordination.safety.memory import MemoryFile, memory_path
from rover_coordination.safety.peers import Peers
from rover_coordination.safety.ramp import STILL, Command
from rover_coordination.safety.timing import PERIOD, Wakefulness
from rover_coordination.settings.scenario import Scenario

HANDOVER = 0.5  # seconds of zero commands, after which a robot that is taken out is left alone


class GuardNode(SwarmNode):
    learns = False

    def __init__(self, scenario: Scenario, number: int) -> None:
        super().__init__(f"guard_{number}", scenario)
        self._number, self._base = number, Base(scenario, number)
        self._file = MemoryFile(memory_path(scenario.namespace, self.get_name()))
        self._guard = guard = Guard(scenario, number, self._file.saved, self.now(), is_respawned())
        self._wakefulness, self._job = Wakefulness(self.now()), JobControl()
        self._in_charge_at = self.now()
        self._amcl = AmclCalls(self, self._base) if self._base.fix else None
        self._tf = None
        if scenario.localization == "tf":
            self._tf = TfPose(self, self._base, scenario.rovers == 1, self.now)
        self._condition = self._wiring_fault = self._amcl_fault = ""
        self._commands: Any = None
        self._motors = MotorSwitch(self, self._base.estop)
        self._states = self.create_publisher(RobotState, "world/robots", LATEST)
        self._notes = self.create_publisher(Note, "world/notes", 10)
        self._pulses = self.create_publisher(Bool, f"rover_{number}/moving", LATEST)
        self.create_subscription(Bool, "estop", self._take_estop, 10)
        self.create_subscription(Traffic, "world/traffic", self._take_traffic, LATEST)
        self.create_subscription(TwistStamped, f"rover_{number}/move", self._take_move, LATEST)
        self._peers = Peers(scenario, number) if scenario.without_world else None
        if self._peers:
            states = best_effort(2 * scenario.rovers)
            self.create_subscription(RobotState, "world/robots", self._take_state, states)
        self._listen_to_base()
        self._serve("take_out", guard.take_out)
        self._serve("put_back", lambda: self._put_back(at_start=False))
        self._serve("put_back_at_start", lambda: self._put_back(at_start=True))
        self.every(PERIOD, self._control)
        self.every(0.5, self._check_wiring, wall=True)

    def _listen_to_base(self) -> None:
        base, guard = self._base, self._guard

        def listen(kind: Any, topic: str, take: Callable[..., None]) -> None:
            def hear(message: Any) -> None:
                if kind is Odometry:
                    guard.localizer.odom_frame = message.header.frame_id
                    if self._tf:
                        self._tf.frame = message.child_frame_id
                take(self.now(), stamp_seconds(message), planar(message))

            self.create_subscription(kind, topic, hear, LATCHED if kind is FIX_TYPE else LATEST)

        listen(base.pose_type, base.pose, guard.take_reading)
        if base.pose != base.odom:
            listen(Odometry, base.odom, guard.localizer.take_odometry)
        if base.scan:
            self.create_subscription(LaserScan, base.scan, self._take_scan, LATEST)
        if base.fix:
            listen(FIX_TYPE, base.fix, guard.localizer.take_fix)

    def _serve(self, name: str, action: Callable[[], str]) -> None:
        def respond(_: Any) -> tuple[bool, str]:
            refusal = action()
            detail = f"{name}; service; {refusal}" if refusal else "service"
            self._notes.publish(
                Note(rover=self._number, event="refusal" if refusal else name, detail=detail)
            )
            return not refusal, f"{self._base.name}: {refusal or 'done'}"

        self.serve(f"rover_{self._number}/{name}", respond)

    def _put_back(self, at_start: bool) -> str:
        return self._wakefulness.refusal(self.now()) or self._guard.put_back(self.now(), at_start)

    def _take_estop(self, message: Bool) -> None:
        if message.data:
            self._guard.estop()
            self._send(STILL)

    def _take_traffic(self, traffic: Traffic) -> None:
        if self.agrees_with_world(traffic):
            (self._peers or self._guard).take_traffic(
                self.now(), fields_of(traffic, messages.Traffic)
            )
        elif traffic.estop:
            self._guard.estop()

    def _take_state(self, state: RobotState) -> None:
        if self._peers and state.settings == self.digest:
            self._peers.take_state(self.now(), state.rover, state_of(state))

    def _take_move(self, move: TwistStamped) -> None:
        velocity = complex(move.twist.linear.x, move.twist.linear.y)
        self._guard.take_move(self.now(), move.header.stamp, velocity)

    def _take_scan(self, scan: LaserScan) -> None:
        if len(scan.ranges):
            self._guard.take_scan(self.now(), stamp_seconds(scan), laser_points(self._base, scan))

    def _check_wiring(self) -> None:
        base, self._wiring_fault = self._base, ""
        if base.twist not in base.twists_heard(self):
            self._wiring_fault = f"nothing listens for {base.twist.__name__} on {base.cmd_vel}"
        if len(self.get_publishers_info_by_topic(base.pose)) > 1:
            self._wiring_fault = f"more than one publisher on {base.pose}"
        if base.fix and len(self.get_publishers_info_by_topic(base.fix)) != 1:
            self._wiring_fault = f"{base.fix} needs one AMCL, and has none or several"

    def _control(self) -> None:
        """The command goes out before anything else is done."""
        guard, now = self._guard, self.now()
        self._commands = self._commands or self._base.connect(self)
        suspension = "suspended by Ctrl-Z" * self._job.suspended
        guard.outside_fault = suspension or self._wiring_fault or self._amcl_fault
        if self._peers and (traffic := self._peers.traffic(now)):
            guard.take_traffic(now, traffic)
        self._send(guard.command(now))
        self._motors.cut(bool(guard.memory.latch) or guard.moves_unasked)
        self._wakefulness.tick(now)
        self._report(now)
        if self._amcl and guard.localizer.amcl:
            self._amcl_fault = self._amcl.tick(now, guard.localizer.amcl.wants_fix)
        if self._tf:
            fix = self._tf.locate()
            self._amcl_fault = "" if fix else self._tf.advice
            if fix:
                guard.localizer.take_fix(now, *fix)
        if error := self._file.keep(guard.memory):
            guard.estop()
            self.warn(f"e-stopped, because an e-stop could not be remembered: {error}")

    def _report(self, now: float) -> None:
        state = self._guard.state(now)
        state = self._peers.report(now, state) if self._peers else state
        fields = state._asdict() | {
            name: list(map(float, getattr(state, name))) for name in ("pose", "odom_pose")
        }
        self._states.publish(RobotState(rover=self._number, settings=self.digest, **fields))
        if state.condition != self._condition:
            self._condition = state.condition
            self.get_logger().info(f"{self._base.name}: {state.condition or 'driving'}")

    def _send(self, command: Command) -> None:
        guard, now = self._guard, self.now()
        if not guard.taken_out or guard.memory.latch:
            self._in_charge_at = now
        if self._commands is None or now - self._in_charge_at > HANDOVER:
            return
        twist = Twist()
        twist.linear.x, twist.linear.y = float(command.speed.real), float(command.speed.imag)
        twist.angular.z = float(command.turn)
        if self._base.twist is TwistStamped:
            # Bases drop commands that look old, so use the clock that stamps their odometry.
            twist = TwistStamped(twist=twist)
            twist.header.stamp = time_of(1, guard.localizer.base_time(now))
        # The brake hears of a movement before the base does, and of a stop after it.
        sent = [(self._commands, twist), (self._pulses, Bool(data=any(command)))]
        for publisher, message in reversed(sent) if any(command) else sent:
            publisher.publish(message)

    def close(self) -> None:
        for _ in range(3):
            self._send(STILL)
            time.sleep(0.01)
        self._file.keep(self._guard.memory, last=True)
