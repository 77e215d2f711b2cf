"""python benchmarks/soak.py [MINUTES]: a long live run with faults injected and cleared at random."""

import filecmp
import random
import sys
import time

import psutil
from harness import scratch, swarm
from rover_coordination.msg import Evaluation, Fault

from rover_coordination.faults import INJECTABLE

SPEED = 30

with scratch() as launcher:
    minutes, dice = int(sys.argv[1]) if sys.argv[1:] else 60, random.Random(0)
    running = launcher.swarm(speed=SPEED, steps=minutes * 60 * SPEED)
    probe = swarm.Probe(launcher.namespace)
    faults, arrivals = probe.publisher(Fault, "faults"), []
    probe.node.create_subscription(
        Evaluation, "world/evaluation", lambda _: arrivals.append(time.monotonic()), 100
    )
    probe.until(lambda: arrivals)
    family, sent = psutil.Process(running.process.pid).children(), 0
    print("minute  world MB  rovers MB  faults sent  longest window, s (0.5 is on time)")
    for minute in range(1, minutes):
        while time.monotonic() < arrivals[0] + 60 * minute:
            chosen = dice.sample(range(30), dice.randint(1, 10))
            faults.publish(
                Fault(kind=dice.choice(list(INJECTABLE)), rovers=chosen, clear=dice.random() < 0.7)
            )
            sent += 1
            probe.spin(dice.uniform(0.5, 3))
        longest = max(
            b - a for a, b in zip(arrivals, [*arrivals[1:], time.monotonic()], strict=True)
        )
        usage = [each.memory_info() for each in family]  # pages of files come and go
        memory = "".join(f"{(each.rss - each.shared) / 1e6:10.1f}" for each in usage)
        print(f"{minute:6}{memory}{sent:13}{longest:10.2f}", flush=True)
    print(*running.finish(patience=600).splitlines()[-3:-1], sep="\n")
    swarm.rovers("run", scenario="live", out="again")
    print("the same offline:", filecmp.cmp("live/scores.csv", "again/scores.csv", shallow=False))
    probe.close()
