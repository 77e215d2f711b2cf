"""The guard's decisions, on a clock of the test's own."""

import math
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rover_coordination import Scenario
from rover_coordination.hardware.guard import ASTRAY, LOST, STILL, Guard
from rover_coordination.hardware.localization import Pose

FLEET = Scenario(robot="turtlebot3_burger", robots=[{"start": [0, 0]}, {"start": [1, 1]}])
poses = st.builds(Pose, *[st.floats(-9, 9)] * 3)


class Rig:
    def __init__(self):
        self.now, self.odometry = 0.0, Pose(5, 5, 1)
        self.traffic = SimpleNamespace(
            run="a", running=True, estop=False, x=[0, 1], y=[0, 1], age=[0, 0]
        )
        self.traffic.under_way, self.traffic.released = [False, False], [0, 0]
        self.restart()

    def restart(self):
        self.guard = Guard(FLEET, 0, Path("guard.npz"))

    def tick(self, wish=(0.3, 0.0)):
        self.now += 0.05
        self.guard.take_reading(self.now, self.now, self.odometry)
        self.guard.take_traffic(self.now, self.traffic)
        self.guard.take_move(self.now, self.now, *wish)
        command = self.guard.command(self.now)
        self.guard.remember()
        return command


@pytest.fixture
def rig():
    rig = Rig()
    assert rig.tick()[0] > 0.2
    return rig


@given(poses, poses)
def test_poses_compose_and_invert(frame, pose):
    back = frame.inverse().then(frame.then(pose))
    assert back[:2] == pytest.approx(pose[:2], abs=1e-9)
    assert math.remainder(back.heading - pose.heading, math.tau) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("wish", [(math.nan, 0), (math.inf, 0), (0, 0), (1.7e308, 1.7e308)])
def test_a_senseless_move_stops_the_base(rig, wish):
    assert rig.tick(wish) == STILL


def test_an_old_release_does_not_undo_a_new_estop(rig):
    rig.guard.estop()
    rig.traffic.released = [rig.guard.memory.latch, 0]
    assert rig.tick() != STILL
    rig.guard.estop()
    assert rig.tick() == STILL
    rig.restart()
    assert rig.tick() == STILL


def test_a_damaged_memory_counts_as_an_estop(rig):
    Path("guard.npz").write_text("half a file")
    rig.restart()
    assert rig.tick() == STILL and rig.guard.condition(rig.now) == "e-stopped"


@pytest.mark.parametrize("guard_restarts_too", [False, True])
def test_a_base_that_resets_its_odometry_is_lost_until_put_back(rig, guard_restarts_too):
    rig.odometry = Pose(0, 0, 0)
    if guard_restarts_too:
        rig.restart()
    assert rig.tick() == STILL and rig.guard.condition(rig.now) == LOST
    assert rig.guard.put_back(rig.now, at_start=False)
    assert not rig.guard.put_back(rig.now, at_start=True) and rig.tick() != STILL


@pytest.mark.parametrize("guard_restarts_too", [False, True])
def test_a_new_run_does_not_assume_that_a_robot_is_back_on_its_mark(rig, guard_restarts_too):
    rig.traffic.run = "b"
    if guard_restarts_too:
        rig.restart()
    assert rig.tick() == STILL and rig.guard.condition(rig.now) == ASTRAY
    assert rig.guard.put_back(rig.now, at_start=False)
    assert not rig.guard.put_back(rig.now, at_start=True) and rig.tick() != STILL


def test_a_robot_that_forgot_where_it_went_does_not_assume_its_start(rig):
    Path("guard.npz").unlink()
    rig.traffic.under_way = [True, False]
    rig.restart()
    assert rig.tick() == STILL


def test_a_silent_robot_stays_an_obstacle_and_a_larger_one(rig):
    rig.traffic.x, rig.traffic.y = [0, 0.45], [0, 0]
    heard = rig.tick()[0]
    rig.traffic.age = [0, 1000]
    assert rig.tick()[0] <= 0 < heard


def test_a_pose_that_only_repeats_itself_goes_stale(rig):
    stamp = rig.now
    for _ in range(8):
        rig.now += 0.05
        rig.guard.take_reading(rig.now, stamp, rig.odometry)
    assert rig.guard.failure(rig.now) == "no fresh pose"
