"""python benchmarks/physics.py WAY SEEDS FAULTS name:=value...: physics against the offline engine.

WAY is mujoco or gazebo for the live swarm, or direct for MuJoCo without ROS. FAULTS is a list such
as none,dead, of which each gets a row. For example: direct 20 none,dead fleet:=five_burgers
"""

import csv
import os
import sys
from collections import defaultdict

import numpy as np
from harness import scratch
from rehearsal import Rehearsal

from rover_coordination import run
from rover_coordination.results.folder import read_result
from rover_coordination.results.result import final
from rover_coordination.settings.arguments import assignments

WAY, SEEDS, FAULTS = sys.argv[1], int(sys.argv[2]), sys.argv[3].split(",")
SETTINGS = assignments(sys.argv[4:])


def direct(seed):
    """The steps before the faults strike are run once for all of them."""
    trunk = Rehearsal(**SETTINGS, seed=seed)
    trunk.run(trunk.scenario.fault_step - 1)
    for fault in FAULTS:
        branch = trunk.branch(fault)
        yield fault, branch.run(), set(branch.holds)


def live(seed):
    for fault in FAULTS:
        with scratch() as launcher:
            before, settings = os.times(), SETTINGS | {"seed": seed, "faults": fault, "gui": False}
            launcher.swarm(backend=WAY, **settings).finish(patience=7200)
            _, _, user, system, wall = np.subtract(os.times(), before)
            result = read_result("live")
            seconds = result.scenario.steps * result.scenario.seconds_per_step
            print(f"{seconds:.0f} s simulated in {wall:.0f} s, and {user + system:.0f} s of CPU")
            with open("live/events.csv") as file:
                holds = [row for row in csv.DictReader(file) if row["event"] == "hold"]
        during = {row["rover"] for row in holds if 0 < int(row["step"]) < result.scenario.steps}
        yield fault, result.truth, during


def summarise(fault, rows):
    offline, reported, true, mismatch, error, clearance, contacts, held = np.transpose(rows)
    return (
        f"{fault}, {len(rows)} seeds: final G {offline.mean():.2f} offline, {true.mean():.2f} true "
        f"({true.mean() / offline.mean():.1%}), {reported.mean():.2f} reported (wrong by at most "
        f"{mismatch.max():.1%} in a seed); pose error {error.max():.3f} m, clearance "
        f"{clearance.min():.3f} m, contacts {contacts.sum():.0f}, robots held {held.sum():.0f}"
    )


rows = defaultdict(list)
for seed in range(SEEDS):
    for fault, truth, held in (direct if WAY == "direct" else live)(seed):
        offline = run(**SETTINGS, seed=seed, faults=fault).final_G[0]
        (reported, true), (errors, clearances, contacts) = final(truth.T[:2]), truth.T[2:]
        worst = abs(reported / true - 1), errors.max(), clearances.min(), contacts.sum(), len(held)
        rows[fault].append((offline, reported, true, *worst))
        print(f"seed {seed}, {summarise(fault, rows[fault][-1:])}", file=sys.stderr, flush=True)
for fault in FAULTS:
    print(summarise(fault, rows[fault]))
