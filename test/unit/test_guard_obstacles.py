"""What the guard makes of its laser and of other robots."""

import math

import pytest
from driving import driving, moves_within
from model import Floor

from rover_coordination import Scenario
from rover_coordination.safety.laser import nearest_points


@pytest.mark.parametrize("lie", ["silent", "late", "frozen"])
def test_a_robot_does_not_drive_without_its_laser_even_after_a_respawn(lie):
    floor, robot = driving(pillars=[(1.0, 0.2)])
    robot.laser.tell(lie)
    floor.wait(0.7)
    assert not moves_within(floor, robot, 3) and "laser" in robot.condition
    robot.laser.tell("silent")
    robot.start_guard(respawned=True)
    floor.wait(3)
    assert not moves_within(floor, robot, 3) and "laser" in robot.condition


def test_a_robot_without_a_lidar_says_so_in_its_profile():
    floor = Floor(robot={"based_on": "turtlebot3_burger", "scan": "None"})
    (robot,) = floor.robots
    robot.laser.tell("silent")
    robot.wish = 0.6
    floor.wait(0.5)
    assert floor.start() and moves_within(floor, robot, 2)


def test_returns_from_the_body_are_left_out_and_one_just_beyond_it_is_reported():
    waffle = Scenario(robot="turtlebot3_waffle").robot
    ranges = [0.15, -math.inf, 0.14, 1.0]
    assert len(nearest_points(waffle, ranges, 0, math.pi / 2, (0.12, 3.5))) == 1
    floor, robot = driving()
    robot.laser.sense = lambda now, _: robot.laser.send(
        now, (now + robot.laser.skew, [0.13 + floor.dice.random() / 999])
    )
    floor.wait(6)
    assert robot.condition.startswith("blocked by a laser return")


def test_a_silent_robot_stays_an_obstacle_and_a_larger_one():
    def least_gap(silent):
        floor, robot = driving(robots=[{"start": [0, 0]}, {"start": [1, 0]}])
        floor.robots[1].up.loss, gaps = silent, []
        for _ in range(160):
            floor.tick()
            gaps.append(floor.gap(robot))
        return min(gaps)

    assert least_gap(silent=True) > least_gap(silent=False) + 0.1
