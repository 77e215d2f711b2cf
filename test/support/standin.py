"""A stand-in for a real base, as a process of its own. It shares no code with the package.

Commands reach its wheels late, its wheels have inertia, and its odometry starts at zero, drifts and
is late too. It logs the truth, one JSON line per change of command and per tenth of a second.
Its parameters can be changed while it runs, by writing JSON to LOG.set.
"""

import cmath
import json
import math
import sys
from collections import deque
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import floorplans
import rclpy
from geometry_msgs.msg import (
    PoseStamped,
    PoseWithCovarianceStamped,
    TransformStamped,
    Twist,
    TwistStamped,
)
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Odometry
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Empty, SetBool

DEFAULTS = {
    "start": [0, 0, 0],
    "stamped": True,
    "timeout": None,
    "max_speed": 0.22,
    "max_turn_rate": 2.84,
    "best_effort": False,
    "latched_commands": False,
    "odom": "odom",
    "skew": 0.0,
    "deaf": False,
    "pose": "good",  # or "silent", "nan", or "frozen" with fresh stamps
    "delay": 0.0,  # of its poses, which keep their stamps
    "reboot": False,  # resets the odometry once
    "shove": 0.0,  # metres by which it is pushed ahead, once
    "pose_topic": "pose",
    "amcl": "alive",  # or "dead", or "mute", which only answers that it is active
    "body": None,  # the range at which some beams meet the robot itself
    "scan_topic": "scan",
    "e_stop": False,  # whether it has such a service, and an idle teleop node
    "absolute": None,  # or "pose", "amcl" or "tf"
    "pillar": None,  # x, y, radius: seen only by a laser
    "boxes": [],  # likewise: left, bottom, right, top
    "carry": None,  # x and y by which it is moved, once, with its wheels still
    "scan_yaw": 0.0,
    "scanning": True,
    "sim_time": False,
    "tf": None,  # the topic for its own transforms,
    "frame": "odom",  # and their parent
}
LATENCY, PERIOD, ACCELERATION, TURN_ACCELERATION = 0.06, 1 / 30, 1.5, 8.0
DISTANCE_DRIFT, TURN_DRIFT = 1.01, 1.001


def limit(value, most):
    return max(-most, min(most, value))


def advanced(pose, distance, turn):
    middle = pose[2] + turn / 2
    return (
        pose[0] + distance * math.cos(middle),
        pose[1] + distance * math.sin(middle),
        pose[2] + turn,
    )


def fill(message, target, pose, seconds):
    message.header.stamp.sec, message.header.stamp.nanosec = int(seconds), int(seconds % 1 * 1e9)
    target.position.x, target.position.y = float(pose[0]), float(pose[1])
    target.orientation.z, target.orientation.w = math.sin(pose[2] / 2), math.cos(pose[2] / 2)
    return message


def transform(parent, child, pose, seconds):
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, parts = parent, link.transform
    return fill(
        link, SimpleNamespace(position=parts.translation, orientation=parts.rotation), pose, seconds
    )


class StandIn:
    def __init__(self, namespace, log, **options):
        self.node = node = rclpy.create_node(
            "base", namespace=namespace, start_parameter_services=False
        )
        self.given = given = SimpleNamespace(**DEFAULTS | options)
        node.set_parameters([rclpy.Parameter("use_sim_time", value=given.sim_time)])
        self.log, self.changes = open(log, "a", buffering=1), Path(f"{log}.set")  # noqa: SIM115
        self.truth = (*given.start[:2], math.radians(given.start[2]))
        self.odometry, self.fixed_at = (0.0, 0.0, 0.0), None
        self.commands, self.readings = deque(), deque()
        self.asked = self.wanted = self.speeds = (0.0, 0.0)
        self.heard_at, self.moved_at, self.ticks = 0.0, None, 0
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        kind = TwistStamped if given.stamped else Twist
        node.create_subscription(
            kind, "cmd_vel", self.hear, latched if given.latched_commands else 10
        )
        self.odom = node.create_publisher(
            Odometry, given.odom, qos_profile_sensor_data if given.best_effort else 10
        )
        if given.absolute == "pose":
            self.tracker = node.create_publisher(PoseStamped, given.pose_topic, 10)
        if given.absolute == "amcl":
            self.amcl = node.create_publisher(PoseWithCovarianceStamped, "amcl_pose", latched)
            node.create_service(Empty, "request_nomotion_update", self.update_amcl)
            self.lifecycle = None
        self.motors_on, self.shown = True, None
        if given.e_stop:
            node.create_service(SetBool, "e_stop", self.switch_motors)
            self.teleop = rclpy.create_node("teleop_twist_joy_node", namespace=namespace)
            self.teleop.create_publisher(kind, "cmd_vel", 10)
        self.laser = node.create_publisher(LaserScan, given.scan_topic, qos_profile_sensor_data)
        if given.tf:
            from tf2_msgs.msg import TFMessage

            self.transforms = node.create_publisher(TFMessage, given.tf, 10)
        node.create_timer(PERIOD, self.tick)

    def now(self):
        return self.node.get_clock().now().nanoseconds / 1e9

    def switch_lifecycle(self):
        """Its AMCL begins, or ceases, to answer that it is active."""
        if self.lifecycle:
            self.node.destroy_service(self.lifecycle)
        active = GetState.Response(current_state=State(id=State.PRIMARY_STATE_ACTIVE))
        serve = partial(self.node.create_service, GetState, "amcl/get_state", lambda *_: active)
        self.lifecycle = None if self.lifecycle else serve()

    def update_amcl(self, _, response):
        self.fixed_at = None
        return response

    def switch_motors(self, request, response):
        self.motors_on = not request.data
        return response

    def hear(self, message):
        now, given = self.now(), self.given
        stamp = (
            message.header.stamp.sec + message.header.stamp.nanosec / 1e9 if given.stamped else 0
        )
        if stamp and now + given.skew - stamp > 0.5:
            return
        twist = message.twist if given.stamped else message
        asked, self.heard_at = (twist.linear.x, twist.angular.z), now
        changed, self.asked = asked != self.asked, asked
        if changed:
            self.record(now)
        if not given.deaf:
            self.commands.append((now + LATENCY, [math.trunc(part * 100) / 100 for part in asked]))

    def record(self, now):
        record = {"time": now, "pose": self.truth, "asked": self.asked, "heard": self.heard_at}
        print(json.dumps(record | {"motors": self.motors_on}), file=self.log)

    def tick(self):
        now, given = self.now(), self.given
        seconds, self.moved_at, self.ticks = now - (self.moved_at or now), now, self.ticks + 1
        if self.changes.exists():
            vars(given).update(json.loads(self.changes.read_text()))
            self.changes.unlink()
        if given.absolute == "amcl" and (given.amcl == "dead") == bool(self.lifecycle):
            self.switch_lifecycle()
        while self.commands and self.commands[0][0] <= now:
            speed, turn = self.commands.popleft()[1]
            self.wanted = limit(speed, given.max_speed), limit(turn, given.max_turn_rate)
        if given.timeout and now - self.heard_at > given.timeout:
            self.wanted = (0.0, 0.0)
        parts = zip(self.speeds, self.wanted, (ACCELERATION, TURN_ACCELERATION), strict=True)
        self.speeds = [have + limit(want - have, most * seconds) for have, want, most in parts]
        distance, turn = self.speeds[0] * seconds, self.speeds[1] * seconds
        distance, given.shove = distance + min(given.shove, 0.01), max(given.shove - 0.01, 0.0)
        if given.reboot:
            self.odometry, given.reboot = (0.0, 0.0, 0.0), False
        if given.carry:
            (x, y, heading), (dx, dy), given.carry = self.truth, given.carry, None
            self.truth = x + dx, y + dy, heading
        self.truth = advanced(self.truth, distance, turn)
        self.odometry = advanced(self.odometry, distance * DISTANCE_DRIFT, turn * TURN_DRIFT)
        self.readings.append((now + given.skew, self.odometry, self.truth))
        while len(self.readings) > 1 and self.readings[0][0] <= now + given.skew - given.delay:
            self.report(*self.readings.popleft())
        if self.ticks % 3 == 0:
            self.record(now)
        if given.scanning and self.ticks % 6 == 0:
            self.scan()

    def report(self, stamp, odometry, truth):
        given = self.given
        if given.pose == "silent":
            return
        if given.pose == "nan":
            odometry = truth = (math.nan, 0.0, 0.0)
        if given.pose == "frozen":
            odometry, truth = odometry if given.absolute == "pose" else self.shown[0], self.shown[1]
        self.shown = odometry, truth
        message = Odometry()
        message.header.frame_id, message.child_frame_id = given.frame, f"{given.frame}_base"
        self.odom.publish(fill(message, message.pose.pose, odometry, stamp))
        if given.tf:
            links = [transform(given.frame, message.child_frame_id, odometry, stamp)]
            if given.absolute == "tf" and given.amcl == "alive":
                turn = truth[2] - odometry[2]
                origin = complex(*truth[:2]) - complex(*odometry[:2]) * cmath.rect(1, turn)
                links.append(
                    transform("map", given.frame, (origin.real, origin.imag, turn), stamp + 1)
                )
            self.transforms.publish(self.transforms.msg_type(transforms=links))
        if given.absolute == "pose":
            message = PoseStamped()
            self.tracker.publish(fill(message, message.pose, truth, stamp))
        due = not self.fixed_at or math.dist(truth, self.fixed_at) > 0.25
        if given.absolute == "amcl" and given.amcl == "alive" and due:
            message, self.fixed_at = PoseWithCovarianceStamped(), truth
            self.amcl.publish(fill(message, message.pose.pose, truth, stamp))

    def scan(self):
        (x, y, radius), ranges = self.given.pillar or (99, 99, 0.1), []
        dx, dy = x - self.truth[0], y - self.truth[1]
        for beam in range(360):
            angle = self.truth[2] + math.radians(beam + self.given.scan_yaw)
            along = dx * math.cos(angle) + dy * math.sin(angle)
            inside = radius**2 - (dx * dx + dy * dy - along**2)
            ranges.append(
                along - inside**0.5
                if inside > 0 and along > 0
                else (math.nan, math.inf, 0.0)[beam % 3]
            )
        if self.given.boxes:
            place, heading = (
                complex(*self.truth[:2]),
                self.truth[2] + math.radians(self.given.scan_yaw),
            )
            ranges = floorplans.scan(self.given.boxes, place, heading, 360).tolist()
        if self.given.body:
            ranges[::45] = [self.given.body] * 8
        self.laser.publish(
            LaserScan(angle_increment=math.radians(1), range_min=0.12, range_max=3.5, ranges=ranges)
        )


if __name__ == "__main__":
    rclpy.init()
    executor = EventsExecutor()
    executor.add_node(StandIn(**json.loads(sys.argv[1])).node)
    while rclpy.ok():
        executor.spin_once(0.1)
