"""The real backend's nodes on MuJoCo and Gazebo, as real processes on real DDS."""

import shutil
import signal
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from lab import Base
from swarm import rovers, wait_for

from rover_coordination.results.folder import read_result
from rover_coordination.safety.guard import Memory
from rover_coordination.safety.memory import MemoryFile, memory_path

pytest.importorskip("mujoco")
HAS_GAZEBO = bool(shutil.which("gz") and find_spec("ros_gz_interfaces"))
GAZEBO = pytest.param(
    "gazebo", marks=pytest.mark.skipif(not HAS_GAZEBO, reason="needs Gazebo and ros_gz")
)
# The first meets an obstacle on its way. They differ in their drives, topics, Twists and timeouts.
FLEET = """
arena: 5
robots:
  - {robot: turtlebot3_burger, start: [-1.5, -1.5, 0]}
  - {robot: holonomic, start: [1, 1, 90]}
  - {robot: leo, start: [-1, 1.5, 180]}
obstacles: [{x: -0.9, y: -1.5, radius: 0.1}]
pois: [[0.2, -1.5], [1.8, 0], [-1.8, 0.5]]
learner: rule
min_distance: 0.4m
seconds_per_step: 1
steps: 20
window: 5
gui: false
"""


@pytest.mark.parametrize("backend", ["mujoco", GAZEBO])
def test_a_mixed_fleet_scores_what_it_reports_though_the_computer_stalls(launcher, backend):
    Path("lab.yaml").write_text(FLEET)
    real_guard = MemoryFile(latched := memory_path(launcher.namespace, "guard_0"))
    real_guard.keep(Memory(latch=7), last=True)
    swarm = launcher.swarm(backend=backend, fleet="lab.yaml")
    wait_for(lambda: "driving" in swarm.log)
    swarm.signal(signal.SIGSTOP)
    time.sleep(1)
    swarm.signal(signal.SIGCONT)
    assert "contacts 0." in swarm.finish(patience=300)
    result = read_result("live")
    reported, true, errors, clearances, _ = result.truth.T
    assert not result.scenario.events
    np.testing.assert_allclose(reported, result.G[0])
    np.testing.assert_allclose(true, reported, rtol=0.1)
    assert result.travel.mean() > 0.5
    assert 0 < errors.max() < 0.06 < clearances.min() < 0.3
    assert (MemoryFile(latched).saved, swarm.survivors()) == (Memory(latch=7), [])


def test_a_rehearsal_ends_when_every_robot_may_have_drifted(launcher):
    robot = "{based_on: turtlebot3_burger, odom_drift: 0.1}"
    swarm = launcher.swarm(backend="mujoco", robot=robot, rovers=1, learner="rule", start_timeout=5)
    assert "the rehearsal ends: rover_0 (rover_0): its odometry may have" in swarm.finish()


def test_a_localizer_of_the_users_gets_the_frames_that_it_needs(launcher, probe):
    messages = pytest.importorskip("tf2_msgs.msg")
    heard = probe.collect(messages.TFMessage, "/tf")
    launcher.swarm(backend="mujoco", robot="turtlebot4", rovers=1, localization="amcl", speed=1)
    own = f"{launcher.namespace}/rover_0/"

    def lidar_link():
        links = (link for message in heard for link in message.transforms)
        return next((link for link in links if link.child_frame_id == f"{own}laser"), None)

    link = probe.until(lidar_link)
    assert link.header.frame_id == f"{own}base_link"
    assert (link.transform.translation.x, link.transform.rotation.z) == (
        -0.04,
        pytest.approx(0.5**0.5),
    )


def test_a_rehearsal_never_commands_a_base_on_the_same_computer(launcher):
    base = Base(launcher, "tb3_1", [0, 0, 0])
    wait_for(lambda: base.records)
    swarm = launcher.swarm(backend="mujoco", fleet="five_burgers")
    assert "looks like a real base" in swarm.finish(2)
    assert base.records[-1]["heard"] == 0


def test_what_a_backend_lacks_is_named_before_anything_starts():
    assert "cannot drive the ideal rover" in rovers("swarm", backend="mujoco").stderr
    refused = rovers("swarm", backend="gazebo", fleet="five_burgers", env={"PATH": ""})
    assert (refused.returncode, "ros-gz" in refused.stderr) == (2, True)
    assert not Path("runs").exists()
