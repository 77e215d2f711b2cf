import ipaddress

import psutil
import pytest
from swarm import wait_for

pytest.importorskip("rover_coordination.msg")


@pytest.mark.parametrize(
    "shell",
    [
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "127.0.0.9"},
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF", "ROS_DISCOVERY_SERVER": "127.0.0.9:11811"},
    ],
)
def test_a_simulated_swarm_has_only_loopback_sockets(launcher, shell):
    swarm = launcher.swarm(env=shell, rovers=2, steps=60, speed=30)
    wait_for(lambda: "60 steps" in swarm.log)
    family = psutil.Process(swarm.process.pid).children()
    addresses = {each.laddr.ip for process in family for each in process.net_connections("inet")}
    assert addresses and all(ipaddress.ip_address(address).is_loopback for address in addresses)
    assert "Finished" in swarm.finish()
