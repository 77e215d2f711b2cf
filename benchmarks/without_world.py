"""python benchmarks/without_world.py outage [SECONDS], or partition. It needs root and iproute2.

Five stand-in robots and the world each have a network namespace. The robots have no lidar, so only
what they hear keeps them apart. True G is worked out from where the bases really were.
"""

import re
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from harness import lab, scratch, swarm
from network import UDP, network_of

from rover_coordination import Scenario, evaluate, run
from rover_coordination.results.folder import read_result

STARTS = [(-0.7, -0.7, 0), (0.7, 0.7, 180), (0.7, -0.7, 90), (-0.7, 0.7, -90), (0, 0, 0)]
POIS = [[1.5, 1.5, 4], [-1.5, 1.5, 4], [-1.5, -1.5, 4], [1.5, -1.5, 4]]
ROBOT = {"based_on": "turtlebot3_burger", "scan": "none", "command_timeout": 0.5}
FLEET = {"robot": ROBOT, "localization": "pose", "without_world": 120, "pois": POIS, "window": 5}
WORLD, STEP = 5, 0.6
LOST_AT, DEATH_AFTER = 3.0, 10.0  # seconds


class Mission:
    def __init__(self, launcher, network, **settings):
        self.floor, self._network = lab.Lab(launcher, STARTS, **FLEET, **settings), network
        if "policy" in settings:
            run(Scenario(fleet="lab.yaml", policy="", steps=3000, pois=5, window=15, out="trained"))
        stand_in = {"absolute": "pose", "timeout": 0.5, "scanning": False}
        self.bases = [
            self.floor.base(n, prefix=[*network.on(n), UDP], **stand_in) for n in range(5)
        ]
        self.robots = [self.floor.start("rover", network.on(n), number=n) for n in range(5)]
        self.start_world()
        swarm.wait_for(
            lambda: all("waiting for start" in each.log for each in self.robots), patience=600
        )
        control = [*swarm.ROVERS, "control", "start", f"namespace:={launcher.namespace}"]
        launcher.start([*network.on(WORLD), *control]).finish()
        swarm.wait_for(lambda: all("driving" in robot.log for robot in self.robots))

    def start_world(self):
        self.world = self.floor.start("world", self._network.on(WORLD), out="live")

    def places(self, moment):
        paths = [base.path for base in self.bases]
        return np.array(
            [[np.interp(moment, p[:, 0], p[:, axis]) for axis in (1, 2)] for p in paths]
        )

    def report(self):
        logs = (robot.log.partition("driving")[2] for robot in self.robots)
        holds = Counter(hold for log in logs for hold in re.findall(r"base_\d: (?!driving).*", log))
        print(f"  least gap {self.floor.least_gaps()[0]:.3f} m; holds: {dict(holds)}", flush=True)


def lose_a_robot(seconds, lose_world):
    """Returns G per window as scored, and as it truly was, over the time of the outage."""
    steps = round((LOST_AT + seconds + 30) / STEP / 5) * 5
    with scratch() as launcher, network_of(6) as network:
        mission = Mission(launcher, network, learner="es", policy="trained", steps=steps)
        time.sleep(LOST_AT)
        lost = time.time()
        if lose_world:
            mission.world.signal(signal.SIGKILL)
        time.sleep(DEATH_AFTER)
        victim = np.hypot(*(mission.places(time.time()) - POIS[0][:2]).T).argmin()
        mission.robots[victim].signal(signal.SIGKILL)
        died = time.time()
        time.sleep(lost + seconds - died)
        if lose_world:
            mission.start_world()
        log = mission.world.finish(patience=300)
        result, (x, y, values) = read_result("live"), np.transpose(POIS)
        pois, scale = np.column_stack([x, y]), result.scenario.metres_per_unit
        true = [
            evaluate(
                np.delete(mission.places(t), [victim] * (t > died), 0) / scale, pois / scale, values
            )[0]
            for t in np.arange(lost, lost + seconds, STEP).tolist()
        ]
        first = round(LOST_AT / STEP / 5)
        scored = result.G[0, first : first + round(seconds / STEP / 5)]
        rows = len(Path("live/scores.csv").read_text().splitlines()) - 1
        fate, truly = "killed" if lose_world else "kept", 5 * np.mean(true)
        print(f"world {fate}: G {scored.mean():.3f}, truly {truly:.3f}")
        print(
            f"  {rows} of {steps // 5} windows, the least {result.G.min():.2f}; {np.round(scored, 1)}"
        )
        print("".join(f"  {line}\n" for line in log.splitlines() if "filled in" in line), end="")
        mission.report()
        return scored.mean(), truly


def outage(seconds="60"):
    killed, kept = (lose_a_robot(float(seconds), lose_world) for lose_world in (True, False))
    print("killed / kept: {:.1%} as scored, {:.1%} truly".format(*np.divide(killed, kept)))


def partition():
    """On a random walk, a robot that stands has been stopped."""
    with scratch() as launcher, network_of(6) as network:
        mission = Mission(launcher, network, steps=3000)
        mission.world.signal(signal.SIGKILL)
        time.sleep(10)
        network.split(3, 4)
        cut = time.time()
        time.sleep(40)
        delays = [base.stop_delay(cut) for base in mission.bases[3:]]
        metres = [base.travelled(cut + 1) for base in mission.bases]
        print(
            f"the two stopped after {np.round(delays, 3)} s; metres since then: {np.round(metres, 2)}"
        )
        mission.report()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
