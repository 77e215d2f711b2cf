"""python benchmarks/maps.py team SEEDS MAP...: scores, clearances and jams of ten Burgers.
python benchmarks/maps.py speed: the offline engine on a map of 1,000 x 1,000 cells, against no map.
"""

import math
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import timed
from numpy.lib.stride_tricks import sliding_window_view

from rover_coordination import Scenario, run
from rover_coordination.training.engine import Trial

FIRST_SEED, STUCK_FOR = 7000, 30.0


def follow(scenario):
    """The trial, and per step and robot its place and the length of its wish, in metres."""
    trial, count, places, wishes = Trial(scenario, 0), scenario.rovers, [], []
    trial.task.compiled, rovers = False, trial.task.world.rovers  # a step at a time
    while not trial.task.finished:
        places.append(rovers.x[:count] + 1j * rovers.y[:count])
        trial.advance()
        wishes.append(np.hypot(*trial.rovers.motor.moves[:, :count]))
    return trial, *(np.array(each) * scenario.metres_per_unit for each in (places, wishes))


def jams(scenario, places, wishes):
    """Each step and robot that then wishes to go a radius or more for 30 s, and stays within two."""
    steps, radius = math.ceil(STUCK_FOR / scenario.seconds_per_step), scenario.robot.radius
    wanting = sliding_window_view(wishes[:-1] >= radius, steps, axis=0).all(axis=-1)
    later = sliding_window_view(places, steps + 1, axis=0)
    return np.argwhere(wanting & (abs(later - later[..., :1]).max(axis=-1) < 2 * radius))


def team(seeds, *maps):
    for name in maps:
        for faults in ("none", "actuator"):
            fleet = Scenario(map=name, robot="turtlebot3_burger", rovers=10, faults=faults)
            scores, gaps, jammed = {"es": [], "planner": []}, [], []
            for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
                for learner, finals in scores.items():
                    scenario = fleet.replace(learner=learner, seed=seed)
                    trial, places, wishes = follow(scenario)
                    finals.append(trial.task.scores[-scenario.windows // 10 :, 0].mean())
                    gaps.append(trial.drive.least_gap)
                    jammed += [
                        (learner, seed, *at) for at in jams(scenario, places, wishes)[:1].tolist()
                    ]
            es, planner = (np.mean(finals) for finals in scores.values())
            wall, robot = np.min(gaps, axis=0)
            print(
                f"{Path(name).stem}, {faults}: es {es / planner:.1%} of planner, which is "
                f"{planner / fleet.bound:.1%} of the bound; at least {wall:.3f} m to a wall and "
                f"{robot:.3f} m to a robot; jammed (learner, seed, step, robot): {jammed}",
                flush=True,
            )


def speed():
    from floorplans import write_map
    from PIL import Image

    office = Image.open(Scenario(map="office").map.image).crop((8, 8, 292, 192))
    pixels = np.tile(np.asarray(office), (6, 4))[:1000, :1000]
    for shift in range(-8, 9):  # ways from each office to the next
        pixels[92 + shift :: 184, 1:-1] = pixels[1:-1, 212 + shift :: 284] = 254
    with tempfile.TemporaryDirectory() as folder:
        source = write_map(Path(folder), pixels)
        for settings in ({}, {"robot": "turtlebot3_burger"}):
            run(map="office", steps=30, **settings), run(steps=30, **settings)  # to compile
            began = time.process_time()
            walled = Scenario(map=source, threads=1, trials=10, **settings)
            Trial(walled, 0)
            start = time.process_time() - began
            bare = Scenario(arena=walled.room.area**0.5, threads=1, trials=10, **settings)
            with_map, without = (
                timed(lambda s=s: run(s), time.process_time) for s in (walled, bare)
            )
            print(
                f"{settings}: {without / with_map:.2f} of the open floor's rate, after {start:.1f} s"
            )
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB at most")


if __name__ == "__main__":
    {"team": team, "speed": speed}[sys.argv[1]](*sys.argv[2:])
