"""Hosts in network namespaces of their own, on one bridge."""

import contextlib
import os
import subprocess

LAN = ["env", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET"]
UDP = "FASTDDS_BUILTIN_TRANSPORTS=UDPv4"  # these hosts, unlike real ones, have one /dev/shm


def sh(line):
    subprocess.run(line, shell=True, check=True, timeout=30)


class Network:
    """The bridge has a namespace too, so that nothing here can reach the computer's own network."""

    def __init__(self, hosts):
        self.names = [f"rovers{os.getpid()}_{n}" for n in range(hosts + 1)]

    def create(self):
        *hosts, switch = self.names
        sh(f"ip netns add {switch}; ip -n {switch} link add lan up type bridge mcast_snooping 0")
        for number, host in enumerate(hosts):
            sh(f"""set -e; ip netns add {host}; ip -n {host} link set lo up
                ip -n {switch} link add port{number} up master lan type veth peer eth0 netns {host}""")
            self.plug(number)

    def on(self, host):
        return ["ip", "netns", "exec", self.names[host], *LAN]

    def lose(self, host, percent):
        rule = (
            f'iifname "eth0" ip saddr != 192.0.2.{host + 1} numgen random mod 100 < {percent} drop'
        )
        rules = f"table ip loss {{\nchain in {{\ntype filter hook input priority 0\n{rule}\n}}\n}}"
        subprocess.run([*self.on(host), "nft", "-f", "-"], input=rules, text=True, check=True)

    def plug(self, host):
        ip = f"ip -n {self.names[host]}"
        sh(f"""set -e; {ip} address add 192.0.2.{host + 1}/24 dev eth0
            {ip} link set eth0 up; {ip} route add 224.0.0.0/4 dev eth0""")

    def unplug(self, host):
        """As when Wi-Fi drops: the address goes too, and the guard must still reach its base."""
        ip = f"ip -n {self.names[host]}"
        sh(f"set -e; {ip} address flush dev eth0; {ip} link set eth0 down")

    def split(self, *hosts):
        """Move these hosts to a second bridge, as when an access point loses its uplink."""
        ip = f"ip -n {self.names[-1]}"
        moves = "".join(f"link set port{host} master island\n" for host in hosts)
        sh(f"{ip} link add island up type bridge mcast_snooping 0")
        subprocess.run(f"{ip} -batch -", shell=True, input=moves, text=True, check=True)


@contextlib.contextmanager
def network_of(hosts):
    network = Network(hosts)
    try:
        network.create()
        yield network
    finally:
        for name in network.names:
            subprocess.run(["ip", "netns", "delete", name])
