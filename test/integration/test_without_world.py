"""Robots that lose the world node. benchmarks/without_world.py does this at length, on a network."""

import signal
import time

import numpy as np
import pytest
from audit import events
from lab import Lab
from swarm import wait_for

from rover_coordination import Scenario, evaluate
from rover_coordination.results.folder import read_result
from rover_coordination.safety.messages import RobotState
from rover_coordination.tasks.local_steps import LocalSteps

STARTS = [(-1, -1, 0), (1, 1, 180), (1, -1, 90)]


def test_a_robot_scores_its_own_steps_by_the_clock_and_keeps_them_for_the_world():
    scenario = Scenario(
        backend="real", robot="create3", rovers=3, window=2, poi_turnover=1, seconds_per_step=1
    )
    steps, pois = LocalSteps(scenario, 0), np.array([[3.0, 9, 20], [4, 9, 20], [3, 4, 5]])
    steps.follow(0.0, 7, np.zeros((3, 3)), pois, [0] * 3, [0] * 8 + [1])
    ended = []
    for now in (np.arange(1, 130) / 20).tolist():
        mine = {"alone": now > 0.4, "carrying_on": now > 0.4 and not 2.5 < now < 4.5}
        for number in range(2):
            pose = (number - 0.1 * now, 0.5, 0.0)
            state = RobotState(now, True, pose, 0, True, True, False, "", **mine)
            steps.take_state(now, number, state)
        if steps.advance(now):
            ended.append(steps.task.step)
    assert ended == [8, 9, 11, 12, 13] and steps.leads(7.0, 12) and not steps.leads(7.0, 13)
    first, rows = steps.record(9)
    assert (first, len(rows), len(steps.record(6)[1])) == (10, 3, 3)
    assert steps.record(6)[1][0].obstructions.tolist() == [[6, 2, 2, 1]]
    poses, faults, _ = rows[-1]
    _, differences = evaluate(poses[:2, :2], pois[:2].T, pois[2])
    assert faults.tolist() == [0, 0, 64 | 16] and differences.any()
    assert steps.task.world.evaluations[:2] == pytest.approx(differences, rel=1e-5)


def test_robots_carry_on_until_the_world_is_back_and_stop_on_its_ctrl_c(launcher, probe):
    robot = {"based_on": "turtlebot3_burger", "scan": "none"}
    lab = Lab(launcher, STARTS, robot=robot, without_world=60, window=2, poi_turnover=1)
    bases = [lab.base(number, scanning=False) for number in range(3)]
    settings = {"fleet": "lab.yaml", "backend": "real"}
    guards = launcher.nodes("guard_0,guard_1,guard_2", **settings)
    launcher.nodes("rover_0,rover_1,rover_2", **settings)
    world = launcher.nodes("world", out="live", **settings)
    wait_for(lambda: guards.log.count("waiting for start") >= 3)
    assert probe.call("start").message == "started"
    bases[0].wait_until_driving()
    world.kill()
    lost, world = time.time(), launcher.nodes("world", out="live", **settings)
    wait_for(lambda: "filled in" in world.log)
    back = time.time()
    bases[0].wait_until_driving()
    world.signal(signal.SIGINT)
    stopped = time.time()
    world.finish()
    assert all(base.travelled(lost + 1.5, back) > 0.03 for base in bases)
    assert max(base.stop_delay(stopped, holding=0.5) for base in bases) < 1

    result, rows = read_result("live"), events("live")
    filled = next(row for row in rows if row["event"] == "catch_up")
    first, last = (int(word.rstrip(",")) for word in filled["detail"].split()[1:4:2])
    assert last - first >= (back - lost) / 0.6 - 3 and result.G.min() > 0
    assert np.ptp(result.trace.pois[first + 3 : last + 1, :, :3], axis=0).max() == 0
    assert np.ptp(result.trace.rovers[first : last + 1, :, 0], axis=0).min() > 0
    assert [row["event"] for row in rows if not row["rover"]][:3] == ["launch", "start", "launch"]
