"""python benchmarks/offline.py: the engine against plain NumPy, and each way into it."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from harness import scratch, swarm, timed

from rover_coordination import Scenario, evaluate, run, sense

DENSE = {"pois": "auto", "world_size": "auto", "seed": 77}


def rate(seconds=1.5, **settings):
    """Steps per CPU-second, on one thread."""
    scenario = Scenario(**{"learner": "paper", "threads": 1} | DENSE | settings)
    run(scenario, steps=15)
    once = timed(lambda: run(scenario), time.process_time)
    trials = max(1, round(seconds / once))
    return trials * scenario.steps / timed(lambda: run(scenario, trials=trials), time.process_time)


def plain_rate(size):
    """In a process of its own, as a user's script would be."""
    script = Path(__file__).with_name("baseline.py")
    return float(subprocess.check_output([sys.executable, script, str(size)]))


def engine():
    for size in (3, 30, 31, 100, 300, 1000):
        plain, steps = plain_rate(size), 3000 if size < 1000 else 300
        paper, es = (rate(rovers=size, steps=steps, learner=learner) for learner in ("paper", "es"))
        ratios = f"{paper / plain:4.0f} x NumPy; es {es / paper:.2f} x paper"
        print(f"{size:5} rovers: {paper:9,.0f} steps/s, {ratios}")
    usual = rate()
    cases = [{"evaluation": name} for name in ("G", "random", "local", "D++")]
    cases += [{"faults": name} for name in ("actuator", "communication", "controller")]
    cases += [
        {"pois": 7},
        {"pois": 100},
        {"coupling": 3},
        {"robot": "turtlebot3_burger", "world_size": 75},
    ]
    for case in cases:
        print(f"{case}: {rate(**case) / usual:.2f} x the usual rate")
    one, two = (timed(lambda n=n: run(learner="paper", trials=400, threads=n)) for n in (1, 2))
    print(f"two threads: {one / two:.2f} x one")


def large():
    small, big = (
        rate(scenario="large", learner="es", rovers=size, steps=300) for size in (1000, 10_000)
    )
    script = "import resource, rover_coordination as r; r.run('large', rovers=10000); "
    script += "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000)"
    memory = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    print(
        f"10,000 rovers with a range: {big:.0f} steps/s, {small / big:.1f} x the cost of 1,000, {memory} MB"
    )


def python():
    from rover_coordination.env import parallel_env

    for size in (30, 300):
        team, pois, other = np.random.default_rng(0).uniform(0, 75, (3, size, 2))
        env = parallel_env(rovers=size, pois=size, steps=10_000)
        env.reset()
        actions = {agent: env.action_space(agent).sample() for agent in env.agents}
        calls = {
            "sense": lambda: sense(team, other[:, 0], pois, other[:, 1]),  # noqa: B023
            "evaluate": lambda: evaluate(team, pois, other[:, 1]),  # noqa: B023
            "env.step": lambda: env.step(actions),  # noqa: B023
        }
        for name, call in calls.items():
            call()
            print(
                f"{name}, {size} rovers: {3000 / sum(timed(call) for _ in range(3000)):,.0f} calls/s"
            )


def commands():
    lines = ["--help", "run out:=one", "run trials:=100", "run trials:=1000", "replay one"]
    lines += [f"sweep --over evaluation=D,G trials:={n}" for n in (50, 500)] + [
        "reproduce difference"
    ]
    with scratch():
        swarm.rovers("reproduce", "difference", trials=2)  # compiles
        swarm.rovers("run")
        for line in lines:
            seconds = timed(lambda line=line: swarm.rovers(*line.split()).check_returncode())
            print(f"rovers {line}: {seconds:.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("engine", "large", "python", "commands"):
        globals()[part]()
