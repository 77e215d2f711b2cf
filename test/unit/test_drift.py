"""Odometry's uncertainty, against errors that are drawn at random, and what the guard does with it."""

import cmath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model import Floor

from rover_coordination import Scenario
from rover_coordination.safety.drift import Drift
from rover_coordination.safety.memory import MemoryFile, recall
from rover_coordination.safety.pose import ORIGIN, Pose

RATE = 0.002
SLIPPERY = {"based_on": "turtlebot3_burger", "odom_drift": 0.02}
LEGS = st.lists(st.tuples(st.floats(-0.05, 0.05), st.floats(-0.2, 0.2)), min_size=1, max_size=6)


@settings(max_examples=20)
@given(LEGS)
def test_the_uncertainty_is_three_times_the_typical_error(legs):
    drift = Drift(Scenario(robot={**SLIPPERY, "odom_drift": RATE}, rovers=1), 0, ())
    dice, pose, worst = np.random.default_rng(0), ORIGIN, 0.0
    size, places, headings = 1 + dice.normal(0, RATE / 2, 2000), 0j, 0.0
    for ahead, turn in np.repeat(legs, 30, axis=0).tolist():
        before, pose = pose, pose.then(Pose(0, 0, turn)).then(Pose(ahead, 0, 0))
        drift.follow(before, pose)
        slip = RATE * dice.normal(size=(3, 2000))
        headings = headings + turn * size + slip[0] * (abs(ahead) + abs(turn)) ** 0.5
        way = ahead * size + (slip[1] + 1j * slip[2]) * abs(ahead) ** 0.5
        places = places + way * np.exp(1j * headings)
        worst = max(worst, np.mean(abs(places - pose.place) ** 2) ** 0.5)
    assert drift.uncertainty == pytest.approx(3 * worst, rel=0.08, abs=1e-9)


def drive_until_held(floor):
    floor.wait(1)
    assert floor.start()
    floor.wait(0.5)
    robot = floor.robots[0]
    while not robot.condition and floor.now < 60:
        robot.wish = cmath.rect(0.2, floor.now // 4 * 2)
        floor.wait(0.5)
    floor.wait(1)
    return robot


def test_a_robot_that_may_have_drifted_observes_and_stands_until_it_is_back_on_its_mark(tmp_path):
    floor = Floor(robot=SLIPPERY, arena=4, metres_per_unit=0.13)
    robot = drive_until_held(floor)
    assert "may have drifted by 0.16 m" in robot.condition
    assert robot.state.observing
    assert "put_back_at_start" in robot.put_back()
    MemoryFile(tmp_path / "guard.npz").keep(robot.guard.memory, last=True)
    robot.start_guard(recall(tmp_path / "guard.npz"))
    floor.wait(1)
    assert "may have drifted" in robot.condition
    robot.carry_to_mark()
    assert not robot.put_back(at_start=True)
    floor.wait(1)
    assert robot.state.driving


def test_poses_from_motion_capture_do_not_drift():
    floor = Floor(robot=SLIPPERY, arena=4, metres_per_unit=0.13, localization="pose")
    assert drive_until_held(floor).state.driving


@pytest.mark.parametrize("uncertain", [0, 1])
def test_either_robots_uncertainty_widens_the_gap_between_them(uncertain):
    floor = Floor(robots=[{"start": [-1, 0]}, {"start": [0, 0]}], arena=4, metres_per_unit=0.4)
    driver, least = floor.robots[0], 9.0
    floor.wait(1)
    floor.start()
    floor.wait(0.5)
    floor.robots[uncertain].guard.drift.uncertainty, driver.wish = 0.3, 0.2
    for _ in range(300):
        floor.tick()
        least = min(least, floor.gap(driver))
    assert driver.place.real > 0
    assert 0.3 < least < 0.6
