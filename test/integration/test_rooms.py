"""Whole runs on a map: offline, live, and on stand-in bases with a lidar."""

import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from floorplans import gap, outer_walls, write_room
from lab import BURGER_RADIUS, Lab
from swarm import wait_for

from rover_coordination import Scenario, run
from rover_coordination.results.folder import read_result
from rover_coordination.views.frame import frame_of

PARTITION = [(2.95, 0, 3.05, 3)]
BURGER = {"based_on": "turtlebot3_burger", "scan_x": 0}


def test_live_equals_offline_on_a_map_and_the_folder_keeps_the_map(launcher, probe, tmp_path):
    from nav_msgs.msg import OccupancyGrid

    from rover_coordination.ros.nodes.node import LATCHED

    (tmp_path / "lab").mkdir()
    settings = dict(map=write_room(tmp_path / "lab", 6, 4, PARTITION), rovers=4, steps=450, seed=1)
    settings |= dict(faults="communication", poi_turnover=0.2)
    offline, grids = run(out="offline", **settings), probe.collect(OccupancyGrid, "map", LATCHED)
    swarm = launcher.swarm(speed=150, **settings)
    probe.until(lambda: grids)
    swarm.finish()
    assert Path("live/scores.csv").read_text() == Path("offline/scores.csv").read_text()
    assert offline.final_G[0] > 0.6 * offline.scenario.bound
    assert (grids[0].info.width, grids[0].data[0], grids[0].data[300]) == (124, 100, 0)
    shutil.rmtree("lab")
    np.testing.assert_array_equal(run("live").G, offline.G)
    walls = frame_of(read_result("live"), 0).walls
    assert walls[10, walls.shape[1] // 2] and not walls[-10].any()


def test_a_robot_gets_round_an_unmapped_box_and_is_held_once_it_is_carried(launcher, tmp_path):
    box, poi = (2.5, 1.5, 3.5, 2.5), (4.2, 2)
    room = dict(map=str(write_room(tmp_path, 6, 4)), arena="auto", robot=BURGER, learner="rule")
    lab = Lab(launcher, [(2, 2, 0)], **room, pois=[list(poi)], min_distance="0.5m", window=2)
    base = lab.base(0, boxes=[*outer_walls(6, 4), box])
    swarm = lab.swarm(autostart=True)
    base.wait_until_driving()
    wait_for(lambda: np.hypot(*(base.path[-1, 1:] - poi)) < 0.5)
    assert min(gap([box], x, y) for _, x, y in base.path) > BURGER_RADIUS + 0.03
    base.set(carry=[1, 0])
    wait_for(lambda: "its scan does not fit the map" in swarm.log)
    assert base.stays_put(0.5)
    swarm.signal()
    swarm.finish()
    scores = read_result("live").G[0]
    assert not scores[:3].any() and scores.any(), "nothing is scored through the box"


def test_the_doctor_finds_a_robot_that_is_not_on_its_mark(launcher, tmp_path):
    room = dict(map=str(write_room(tmp_path, 6, 4, PARTITION)), arena="auto", robot=BURGER)
    lab, boxes = (
        Lab(launcher, [(1, 1, 0), (4, 2, 0)], **room, guard="here"),
        outer_walls(6, 4) + PARTITION,
    )
    bases = lab.base(0, boxes=boxes), lab.base(1, boxes=boxes, start=[5, 2, 0])
    wait_for(lambda: all(base.records for base in bases))
    log = lab.start("doctor").finish(1)
    assert "base_1: its scan does not fit the map at (4.00, 2.00) m" in log
    assert "base_0: its scan" not in log


@pytest.mark.parametrize(("topic", "frame"), [("tf", "odom"), ("/tf", "base_0/odom")])
def test_a_pose_comes_from_tf_by_either_convention(launcher, probe, topic, frame):
    pytest.importorskip("tf2_msgs")
    from rover_coordination.msg import RobotState

    lab = Lab(launcher, [(-1, -1, 0), (1, -1, 0)], localization="tf")
    base = lab.base(0, start=[0.5, 1, 90], absolute="tf", tf=topic, frame=frame)
    states = probe.collect(RobotState, "world/robots", probe.best_effort)
    swarm = lab.swarm(autostart=True)
    probe.until(lambda: (own := [each for each in states if each.rover == 0]) and own[-1].driving)
    assert next(each.pose for each in states if each.located) == pytest.approx([0.5, 1, np.pi / 2])
    base.wait_until_driving()
    base.set(amcl="dead")
    assert base.stop_delay(time.time()) < 2
    assert f"no current transform from map to {frame}_base" in swarm.log


def test_a_policy_from_the_open_floor_goes_round_walls():
    run(rovers=10, out="open")
    frozen = run(Scenario(map="office", rovers=10, policy="open", learning=False, trials=5))
    assert frozen.final_G.mean() > 0.85 * frozen.scenario.bound
