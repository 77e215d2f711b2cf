"""The simulated swarm, as real processes on real DDS."""

import json
import math
import signal
from pathlib import Path

import numpy as np
import pytest
from swarm import wait_for

from rover_coordination import Scenario, run
from rover_coordination.faults import INJECTABLE

msg = pytest.importorskip("rover_coordination.msg")

SMALL = {"rovers": 7, "pois": 9, "world_size": 40}


def assert_replays_offline(folder="live"):
    result = run(folder, out="offline")
    assert Path(folder, "scores.csv").read_text() == Path("offline/scores.csv").read_text()
    return result


def listen(probe):
    """Observations, once the swarm is under way."""
    seen = probe.collect(msg.Observation, "world/observation")
    probe.until(lambda: seen and seen[-1].step > 20)
    return seen


PARTIAL = dict(fault_severity=0.7, fault_ramp=9, fault_rate=0.02, repair_rate=0.05)


@pytest.mark.parametrize(
    ("learner", "course", "processes"),
    [
        ("es", {}, 3),
        ("es", PARTIAL, 1),
        ("rule", {}, 1),
        ("planner", PARTIAL, 1),
        ("still", {}, 1),
        ("paper", {}, 3),
    ],
)
def test_live_and_offline_runs_are_identical(launcher, learner, course, processes):
    """Each rover gets a kind of fault of its own, and later most get one more."""
    events = [dict(step=20 + 9 * n, kind=kind, rovers=[n]) for n, kind in enumerate(INJECTABLE)]
    faults = dict(faults="skewed", fault_step=120, events=json.dumps(events), **course)
    settings = SMALL | faults | {"learner": learner, "steps": 200, "seed": 3}
    swarm = launcher.swarm(processes=processes, **settings)
    assert "Finished 200 steps" in swarm.finish()
    assert not swarm.survivors()
    offline = run(out="offline", **settings)
    assert Path("live/scores.csv").read_text() == Path("offline/scores.csv").read_text()
    np.testing.assert_array_equal(np.load("live/controllers.npz")["weights"], offline.controllers)


@pytest.mark.portable
def test_fault_messages_take_effect_and_replay(launcher, probe):
    swarm = launcher.swarm(learner="walk", steps=600, speed=100, **SMALL)
    faults, seen = probe.publisher(msg.Fault, "faults"), listen(probe)
    malformed = [
        msg.Fault(kind="actuatr", rovers=[0]),
        msg.Fault(kind="actuator", rovers=[7]),
        msg.Fault(kind="actuator", fraction=math.nan),
        msg.Fault(kind="actuator"),
        msg.Fault(rovers=[0]),
    ]
    for fault in [*malformed, msg.Fault(kind="actuator", rovers=[3, 4])]:
        faults.publish(fault)
    probe.until(lambda: list(seen[-1].faults) == [0, 0, 0, 1, 1, 0, 0])
    stopped = seen[-1]
    probe.until(lambda: seen[-1].step > stopped.step + 5)
    assert seen[-1].rover_x[3:5] == stopped.rover_x[3:5] and seen[-1].rover_x != stopped.rover_x
    faults.publish(msg.Fault(kind="Controller, sensor, skewed", fraction=0.3))
    probe.until(lambda: sum(flags & 772 == 772 for flags in seen[-1].faults) == 2)
    faults.publish(msg.Fault(kind="dead", rovers=[0]))
    probe.until(lambda: seen[-1].faults[0] & 128)
    faults.publish(msg.Fault(clear=True))
    probe.until(lambda: not any(seen[-1].faults))
    assert swarm.finish().count("refusing fault") == len(malformed)
    assert_replays_offline()


def test_a_slow_rover_is_awaited_and_a_dead_one_is_named(launcher, probe):
    swarm = launcher.swarm(steps=400, speed=100, processes=3, rover_timeout=1000, **SMALL)
    listen(probe)
    slow = swarm.child("rover_0,")
    slow.suspend()
    probe.spin(1.5)
    slow.resume()
    swarm.child("rover_1,").kill()
    assert "no answer from rover_" in swarm.finish()
    events = Scenario(scenario="live").events
    assert {n for event in events if event.kind == "dropped" for n in event.rovers} == {1, 4}
    assert_replays_offline()


def test_a_hung_rover_is_dropped_after_the_timeout(launcher, probe):
    swarm = launcher.swarm(steps=300, speed=100, processes=2, rover_timeout=2, rovers=2)
    listen(probe)
    swarm.child("rover_1").suspend()
    assert "no answer from rover_1" in swarm.finish()
    assert not swarm.survivors()
    assert_replays_offline()


def test_a_suspended_swarm_carries_on_with_all_its_rovers(launcher, probe):
    swarm = launcher.swarm(steps=1500, processes=2, rover_timeout=2, **SMALL)
    listen(probe)
    late = swarm.child("rover_1")
    late.suspend()  # so that a step is under way
    probe.spin(0.3)
    swarm.signal(signal.SIGSTOP)
    probe.spin(5.5)
    for process in {*swarm.survivors()} - {late}:
        process.resume()
    probe.spin(0.5)
    late.resume()
    assert "Finished" in swarm.finish()
    assert Scenario(scenario="live").events == ()


def test_odometry_has_the_speed_in_the_rovers_own_frame(launcher, probe):
    from nav_msgs.msg import Odometry

    robots = "[{robot: turtlebot3_burger}, {robot: holonomic}]"
    swarm = launcher.swarm(robots=robots, learner="walk", steps=60, speed=40, autostart=False)
    logs = [probe.collect(Odometry, f"rover_{n}/odom") for n in range(2)]
    assert probe.call("start").success
    probe.until(lambda: all(len(log) > 50 for log in logs))
    swarm.finish()
    for log in logs:
        log = list(
            {(each.header.stamp.sec, each.header.stamp.nanosec): each for each in log}.values()
        )
        poses, twists = [each.pose.pose for each in log], [each.twist.twist for each in log[1:]]
        moves = np.diff([complex(pose.position.x, pose.position.y) for pose in poses])
        facing = np.array([complex(p.orientation.w, p.orientation.z) ** 2 for p in poses])
        speeds = np.array([complex(twist.linear.x, twist.linear.y) for twist in twists])
        errors = np.angle(speeds * (facing[1:] + facing[:-1]) * moves.conj())
        assert speeds.real.min() < 0 and np.median(abs(errors)) < 0.01


def test_single_nodes_wait_for_a_late_rover_but_not_for_ever(launcher):
    Path("team.yaml").write_text("/**:\n  ros__parameters:\n    rovers: 3\n    steps: 45\n")
    ros = [
        "--ros-args",
        "--params-file",
        "team.yaml",
        "-p",
        "start_timeout:=12",
        "-p",
        "speed:=max",
    ]
    first = [launcher.nodes(name, *ros) for name in ("simulator", "rover_0")]
    world = launcher.nodes("world", *ros, out="live")
    wait_for(lambda: "45 steps" in world.log)
    late = launcher.nodes("rover", *ros, "-p", "number:=2")
    assert "step 0: no answer from rover_1;" in world.finish()
    for node in (*first, late):
        node.finish()
    assert_replays_offline()


def test_a_second_swarm_is_refused(launcher):
    first = launcher.swarm(steps=300, speed=100, **SMALL)
    wait_for(lambda: "300 steps" in first.log)
    assert "already running" in launcher.swarm(out="second").finish(2)
    assert "already running" in launcher.nodes("simulator").finish(2)
    first.finish()
    assert not Path("second").exists()
    assert_replays_offline()


@pytest.mark.portable
def test_ctrl_c_keeps_the_results_and_leaves_no_process(launcher, probe):
    swarm = launcher.swarm(steps=100_000, processes=2, **SMALL)
    listen(probe)
    swarm.signal(signal.SIGINT)
    assert "Stopped after" in swarm.finish()
    assert not swarm.survivors()
    assert Path("live/scores.csv").read_text().splitlines()[1].startswith("0,15,")


def test_nodes_do_not_outlive_a_killed_launcher(launcher, probe):
    swarm = launcher.swarm(steps=100_000, **SMALL)
    listen(probe)
    swarm.process.kill()
    wait_for(lambda: not swarm.survivors())
    assert Path("live/scores.csv").exists()


@pytest.mark.portable
def test_topics_carry_the_scores_and_poses_of_the_run(launcher, probe):
    from nav_msgs.msg import Odometry
    from rosgraph_msgs.msg import Clock
    from std_msgs.msg import Bool

    swarm = launcher.swarm(steps=60, speed=100, autostart=False, **SMALL)
    scores = probe.collect(msg.Evaluation, "world/evaluation")
    poses, clock = probe.collect(Odometry, "rover_2/odom"), probe.collect(Clock, "clock")
    probe.publisher(Bool, "estop").publish(Bool(data=True))
    wait_for(lambda: "e-stop" in swarm.log)
    assert not probe.call("start").success
    assert probe.call("release_estop").success
    probe.spin(0.5)
    assert not poses
    assert probe.call("start").success
    probe.until(lambda: len(scores) == 4 and poses[-1].header.stamp.sec == 60)
    swarm.finish()
    result = assert_replays_offline()
    assert [score.g for score in scores] == result.G[0].tolist()
    assert np.mean(scores[-1].d) == pytest.approx(result.D_healthy[0, -1])
    assert poses[-1].pose.pose.position.x == result.trace.rovers[-1, 2, 0]
    assert clock
