"""Guards that carry on without the world. Every tick of a `Floor` asserts that nothing touches."""

import cmath
import itertools
import math

import pytest
from model import TICK, Floor

ALL = range(5)


def fleet(without_world=20):
    """Five Burgers without lidar, so that only what they hear keeps them apart."""
    places = [cmath.rect(1.2, math.tau * number / 5) for number in ALL]
    floor = Floor(
        robot={"based_on": "turtlebot3_burger", "scan": "none"},
        robots=[{"start": [at.real, at.imag]} for at in places],
        **{"arena": 4, "metres_per_unit": 0.13, "seconds_per_step": 0.6, "localization": "pose"},
        without_world=without_world,
    )
    floor.wait(0.5)
    assert floor.start() and movers(floor, 1.5) == [*ALL]
    return floor


def movers(floor, seconds):
    """Each heads for the next robot. Returns those that were commanded to move meanwhile."""
    moved = set()
    for _ in range(round(seconds / TICK)):
        for robot, prey in itertools.pairwise([*floor.robots, floor.robots[0]]):
            robot.wish = cmath.rect(0.6, cmath.phase(prey.place - robot.place))
        floor.tick()
        moved |= {robot.number for robot in floor.robots if any(robot.command)}
    return sorted(moved)


def driving(floor):
    return [robot.number for robot in floor.robots if robot.state.driving]


@pytest.mark.parametrize("minority", [[3, 4], [3, 4, "world"]])
def test_of_three_and_two_the_two_stop_in_half_a_second_even_beside_the_world(minority):
    floor = fleet()
    floor.split([0, 1, 2], minority)
    movers(floor, 0.45)
    assert movers(floor, 3) == movers(floor, 3) == [0, 1, 2] == driving(floor)
    assert floor.robots[3].state.condition.startswith("hears only 2 of 5")
    floor.split(ALL)
    movers(floor, 0.5)
    assert driving(floor) == [*ALL]


def test_robots_that_cannot_hear_each_other_keep_apart_through_a_third():
    floor = fleet()
    floor.split([0, 2, 4], [1, 3, 4])
    movers(floor, 10)
    assert min(robot.travelled for robot in floor.robots) > 1 and driving(floor) == [*ALL]


@pytest.mark.parametrize("seconds", [0, 3])
def test_they_carry_on_for_as_long_as_the_setting_says(seconds):
    floor = fleet(seconds)
    floor.split(ALL)
    movers(floor, seconds + 0.1)
    assert driving(floor) == [*ALL]
    movers(floor, 0.4)
    assert not driving(floor) and "no contact with the world" in floor.robots[0].state.condition


def test_a_stop_that_reaches_one_robot_reaches_all_that_hear_it():
    floor = fleet()
    floor.split(ALL, [0, "world"])
    floor.pause()
    floor.wait(0.1)
    floor.split(ALL)
    movers(floor, 0.4)
    assert not movers(floor, 3)


def test_an_e_stop_on_one_robot_latches_all_until_the_world_releases_them():
    floor = fleet()
    floor.split(ALL)
    movers(floor, 1)
    floor.robots[2].guard.estop()
    floor.wait(0.15)
    assert not movers(floor, 1) and all(robot.state.latch for robot in floor.robots)
    floor.split([*ALL, "world"])
    floor.wait(0.5)
    floor.release_estop()
    floor.wait(0.5)
    assert floor.start() and movers(floor, 2) == [*ALL]


def test_a_minority_goes_on_with_the_world_once_the_rest_must_have_stopped_and_a_person_says_so():
    floor = fleet(3)
    floor.split([3, 4, "world"])
    floor.wait(1)
    assert floor.start() and not movers(floor, 5)
    assert floor.start() and movers(floor, 2) == [3, 4]


def test_a_world_that_returns_learns_where_a_dead_robot_stands():
    floor = fleet()
    floor.split(ALL)
    movers(floor, 4)
    floor.robots[0].suspended_until = math.inf
    floor.start_world(respawned=True)
    floor.split([*ALL, "world"])
    movers(floor, 3)
    assert abs(floor.roster.robots[0].pose.place - floor.robots[0].place) < 0.15
    assert {1, 2, 3, 4} <= set(movers(floor, 5)) and not any(
        each.state.alone for each in floor.robots[1:]
    )
