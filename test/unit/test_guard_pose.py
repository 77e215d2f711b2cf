"""What the guard makes of poses that lie, jump or are lost."""

import pytest
from driving import driving, moves_within
from hypothesis import given
from hypothesis import strategies as st
from mishaps import PROFILES
from model import TICK, UPTIME, Floor

from rover_coordination import Scenario
from rover_coordination.safety.guard import ASTRAY, LOST, STALLED, Memory
from rover_coordination.safety.localization import FROZEN, JUMPED
from rover_coordination.safety.pose import Pose

poses = st.builds(Pose, *[st.floats(-9, 9)] * 3)
MARGIN = Scenario().safety_margin


@given(poses, poses)
def test_poses_compose_and_invert(frame, pose):
    assert frame.inverse().then(frame.then(pose)).near(pose, 1e-9, 1e-9)


@pytest.mark.parametrize(
    ("localization", "lie", "condition"),
    [
        ("pose", "frozen", FROZEN),
        ("odom", "frozen", STALLED),
        ("amcl", "frozen", STALLED),
        ("odom", "late", "arrives late"),
        ("pose", "late", "arrives late"),
        ("odom", "silent", "no fresh pose"),
        ("odom", "nan", "no fresh pose"),
    ],
)
def test_a_lying_pose_is_caught_within_the_margin(localization, lie, condition):
    floor, robot = driving(localization=localization)
    robot.source.tell(lie)
    before = robot.travelled
    while any(robot.command):
        floor.tick()
    assert robot.travelled - before < MARGIN + 0.22 * TICK * (lie in ("late", "silent"))
    assert not moves_within(floor, robot, 20) and condition in robot.condition


@pytest.mark.parametrize("lie", ["late", "restamped", "frozen"])
@pytest.mark.parametrize("localization", ["odom", "pose"])
def test_a_pose_that_lies_from_the_start_gets_the_robot_nowhere(localization, lie):
    floor = Floor(arena=4, localization=localization)
    (robot,) = floor.robots
    robot.source.tell(lie)
    robot.wish = 0.6
    for _ in range(5):
        floor.wait(5)
        robot.put_back()
        floor.start()
    assert robot.travelled == 0 and robot.heading != 0


def test_a_clock_that_is_set_back_is_named_and_a_wrong_one_is_no_matter():
    floor, robot = driving()
    robot.odometry.skew -= 90
    floor.wait(2)
    assert "late, or its clock was set back" in robot.condition
    assert not robot.put_back() and moves_within(floor, robot, 2)


def test_tracking_that_comes_back_at_once_lets_the_robot_rejoin():
    floor, robot = driving(localization="pose", noise=0.001)
    robot.pose.tell("frozen")
    floor.wait(3)
    assert not robot.state.observing
    robot.pose.tell(None)
    assert moves_within(floor, robot, 2)


def test_a_pose_that_jumps_is_not_believed_or_passed_on():
    floor, robot = driving(localization="pose")
    robot.offset = -1.0
    floor.wait(1)
    floor.start()
    assert not moves_within(floor, robot, 2) and robot.condition == JUMPED
    assert abs(floor.roster.robots[0].pose.place - robot.place) < 0.05


@pytest.mark.parametrize("profile", PROFILES)
def test_a_pose_that_has_jumped_a_short_way_is_believed_only_when_it_jumps_back(profile):
    floor, robot = driving(localization="pose", robot={"based_on": profile, "scan": None})
    robot.offset = -0.6j
    floor.wait(1.5)
    assert robot.condition == JUMPED
    robot.offset = 0j
    assert moves_within(floor, robot, 2)


def test_a_stuck_drive_still_observes_and_waits_to_be_put_back():
    floor, robot = driving(localization="pose")
    robot.stuck = True
    floor.wait(2)
    assert robot.condition == STALLED and robot.state.observing
    robot.stuck = False
    assert not moves_within(floor, robot, 2)
    assert not robot.put_back() and moves_within(floor, robot, 2)


@pytest.mark.parametrize("guard_restarts_too", [False, True])
@pytest.mark.parametrize("seconds", [0.8, 1.0, 6])
def test_a_base_that_resets_its_odometry_is_lost_until_put_back(guard_restarts_too, seconds):
    floor, robot = driving(seconds)
    floor.pause()
    floor.wait(1)
    robot.reboot()
    if guard_restarts_too:
        robot.start_guard(respawned=True)
    floor.wait(0.5)
    floor.start()
    assert robot.condition == LOST and not robot.state.observing and robot.put_back()
    robot.carry_to_mark()
    assert not robot.put_back(at_start=True)
    floor.wait(0.2)
    assert floor.start() and moves_within(floor, robot, 2)


def test_odometry_that_is_reset_while_the_guard_is_down_and_the_base_still_rolls_is_lost():
    floor, robot = driving(0.9)
    robot.reboot()
    robot.shift(0.03, 0.05)
    robot.start_guard(respawned=True)
    floor.wait(0.5)
    assert robot.condition == LOST


@pytest.mark.parametrize("guard_restarts_too", [False, True])
def test_a_new_run_does_not_assume_that_a_robot_is_back_on_its_mark(guard_restarts_too):
    floor, robot = driving()
    floor.pause()
    floor.wait(1)
    floor.roster, floor.run = None, "second"
    floor.start_world()
    if guard_restarts_too:
        robot.start_guard()
    floor.wait(1)
    assert robot.condition == ASTRAY and not floor.start() and robot.put_back()
    robot.carry_to_mark()
    assert not robot.put_back(at_start=True)
    floor.wait(0.2)
    assert floor.start() and moves_within(floor, robot, 2)


def test_a_robot_that_forgot_where_it_went_does_not_assume_its_start():
    floor, robot = driving()
    robot.start_guard(Memory(), respawned=True)
    floor.wait(1)
    floor.start()
    assert not moves_within(floor, robot, 2) and robot.condition == LOST


def test_an_old_fix_is_not_taken_as_current_and_amcls_death_is_noticed():
    floor, robot = driving(localization="amcl", seconds=3)
    old = robot.amcl.last, floor.now + robot.amcl.skew - 1
    floor.pause()
    floor.wait(30)
    floor.amcl_answers = False
    robot.start_guard()
    robot.guard.localizer.take_fix(floor.now + UPTIME, old[1], old[0])
    floor.wait(1)
    assert "no current pose from AMCL" in robot.condition and not robot.state.located
    floor.amcl_answers = True
    floor.wait(1)
    assert floor.start() and moves_within(floor, robot, 1.5)
    robot.amcl.tell("silent")
    floor.wait(2.5)
    assert "AMCL is silent" in robot.condition
