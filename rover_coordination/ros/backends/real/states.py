"""A guard's report as the code without ROS takes it."""

from rover_coordination.msg import RobotState
from rover_coordination.ros.nodes.node import fields_of
from rover_coordination.safety import messages


def state_of(message: RobotState) -> messages.RobotState:
    return fields_of(message, messages.RobotState)._replace(pose=message.pose.tolist())
