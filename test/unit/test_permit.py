"""A robot's leave to move, and the trust in its pose that moving needs."""

import pytest

from rover_coordination import Scenario
from rover_coordination.safety.limits import Body
from rover_coordination.safety.localization import FROZEN, Localizer
from rover_coordination.safety.permit import Permit, Standstill
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.timing import PERIOD


def test_a_request_counts_once_and_none_from_before_the_guard_began():
    permit = Permit(10, now=100)
    assert not permit.grant(99) and permit.refusal(100)
    assert permit.grant(101) and not permit.refusal(102)
    permit.revoke()
    assert not permit.grant(101) and permit.refusal(102)


@pytest.mark.parametrize(("until", "inherited"), [(110, True), (110.1, False), (1e9, False)])
def test_a_permit_that_no_guard_on_this_clock_can_have_held_is_not_inherited(until, inherited):
    permit = Permit(10, now=100)
    permit.inherit(100, until)
    assert (permit.refusal(105) == "") == inherited


@pytest.mark.parametrize(("odometry", "doubt"), [(True, ""), (False, FROZEN)])
def test_a_pose_that_ignores_commands_is_believed_only_if_the_wheels_stand_too(odometry, doubt):
    body = Body.create(Scenario(robot="turtlebot3_burger"), 0)
    localizer = Localizer("pose", body, body.max_speed)
    for tick in range(1, 60):
        now = tick * PERIOD
        localizer.take(now, now, Pose(1, 1, 0))
        if odometry:
            localizer.take_odometry(now, now, Pose(2, 0, 0))
        localizer.note_command(0.2, 0, PERIOD)
    assert localizer.stalled and localizer.doubt(now) == doubt


def test_a_push_is_noticed_whenever_it_comes():
    for first in range(20, 140):
        standstill = Standstill(0.04, (0.0, 0.0))
        poses = (Pose(0.01 * min(max(tick - first, 0), 7), 0, 0) for tick in range(200))
        assert any(standstill.moved(tick / 20, pose, False) for tick, pose in enumerate(poses))
