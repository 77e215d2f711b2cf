"""A world and five robots, each in a network namespace of its own, on a bridge that loses packets."""

import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from lab import Lab
from network import UDP, network_of
from swarm import ROVERS, shares_memory, wait_for

from rover_coordination import Scenario

pytest.importorskip("rover_coordination.msg")
STARTS = [(-1, -1, 0), (1, 1, 180), (1, -1, 90), (-1, 1, -90), (0, 0, 0)]


@pytest.fixture
def network(launcher):
    if (
        not (shutil.which("ip") and shutil.which("nft"))
        or subprocess.run(["unshare", "-n", "true"]).returncode
    ):
        pytest.skip("network namespaces need root, iproute2 and nftables")
    with network_of(6) as network:
        yield network


def checkpoint():
    return (
        dict(np.load("live/checkpoint.npz"))
        if Path("live/checkpoint.npz").exists()
        else {"step": 0}
    )


def test_a_mission_survives_loss_a_partition_and_kills(launcher, network):
    # On the paper's sensors the robots never come to rest.
    lab = Lab(launcher, STARTS, learner="es", sensors="paper", steps=120, window=5, gossip=False)
    for host in range(6):
        network.lose(host, 20)
    bases = [lab.base(n, prefix=[*network.on(n), UDP]) for n in range(5)]
    robots = [lab.start("rover", network.on(n), number=n) for n in range(5)]
    wait_for(lambda: all("no contact" in robot.log for robot in robots))
    world = lab.start("world", network.on(5), out="live")
    control = [*network.on(5), *ROVERS, "control", "start", f"namespace:={launcher.namespace}"]
    wait_for(lambda: all("waiting for start" in robot.log for robot in robots))
    launcher.start(control).finish()
    wait_for(lambda: checkpoint()["step"] > 25 and all(base.travelled() > 0.2 for base in bases))
    assert not any(shares_memory(robot.child("nodes guard")) for robot in robots)

    network.unplug(1)
    cut = time.time()
    time.sleep(10)
    assert bases[1].travelled(cut + 2) == 0 and max(base.travelled(cut + 2) for base in bases) > 0.2
    network.plug(1)
    wait_for(lambda: "since it stood for over 10 s" in robots[1].log)
    assert bases[1].travelled(cut + 2) == 0
    launcher.start(control).finish()

    (memory,) = Path("ros").rglob("rover_2.npz")
    robots[2].child("nodes rover_2").kill()
    learnt = np.load(memory)["learner.policy.weights"][:, 0]
    wait_for(lambda: "rejoined with what it had learnt" in robots[2].log)
    time.sleep(1)
    first = Scenario(fleet="lab.yaml")
    from rover_coordination.training.engine import Trial

    untrained = Trial(first, 0).rovers.agent.policy.weights[:, 0]
    rejoined = np.load(memory)["learner.policy.weights"][:, 0]
    assert np.linalg.norm(rejoined - learnt) < np.linalg.norm(learnt - untrained) / 2

    world.child("nodes world").kill()
    before = checkpoint()
    wait_for(lambda: "resumed at step" in world.log)
    time.sleep(3)
    launcher.start(
        control
    ).process.wait()  # on a lossy network, finding it again can take over 10 s
    log = world.finish(patience=200)
    assert f"resumed at step {before['step']}" in log and "Finished 120 steps" in log
    scores = np.loadtxt("live/scores.csv", delimiter=",", skiprows=1, usecols=2)
    kept = before["step"] // 5
    np.testing.assert_allclose(scores[:kept], before["windows"][:kept, 0], rtol=1e-9)
    assert len(scores) == 24 and scores.min() > 0 and min(lab.least_gaps()) > 0
    assert all(base.travelled(float(before["time"]) + 3) > 0.1 for base in bases)


def test_a_simulated_swarm_cannot_be_heard_from_another_host(launcher, network):
    outward = [*network.on(0), "ROS_STATIC_PEERS=192.0.2.2"]
    swarm = launcher.start([*outward, *ROVERS, "swarm", "rovers:=2"])
    wait_for(lambda: "3000 steps" in swarm.log)
    script = "import rclpy, time; rclpy.init(); node = rclpy.create_node('n'); "
    script += "time.sleep(4); print(node.get_node_names())"

    def seen_from(host):
        command = [*network.on(host), UDP, "ROS_STATIC_PEERS=192.0.2.1", ROVERS[0], "-c", script]
        return launcher.start(command).finish()

    assert "world" in seen_from(0) and "world" not in seen_from(1)
    second = launcher.start([*network.on(2), *ROVERS, "swarm", "rovers:=2", "network:=true"])
    wait_for(lambda: "3000 steps" in second.log)
    third = launcher.start([*network.on(3), *ROVERS, "swarm", "rovers:=2", "network:=true"])
    assert "already running" in third.finish(2)
