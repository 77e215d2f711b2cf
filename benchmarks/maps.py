"""python benchmarks/maps.py team SEEDS MAP...: scores, clearances and jams of ten Burgers.
python benchmarks/maps.py speed: the offline engine on a map of 1,000 x 1,000 cells, against no map.
"""

import itertools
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
from rover_coordination.results.result import final
from rover_coordination.training.engine import Trial

FIRST_SEED, PLANNED_SEEDS, STUCK_FOR = 9000, 20, 30.0


def follow(scenario):
    """The trial, and per step and robot its place and its wish, in metres."""
    trial, count, places, wishes = Trial(scenario, 0), scenario.rovers, [], []
    trial.task.compiled, rovers = False, trial.task.world.rovers  # a step at a time
    while not trial.task.finished:
        places.append(rovers.x[:count] + 1j * rovers.y[:count])
        facing = np.exp(1j * rovers.heading[:count])
        trial.advance()
        ahead, left = trial.rovers.motor.moves[:, :count]
        wishes.append(facing * (ahead + 1j * left))
    return trial, *(np.array(each) * scenario.metres_per_unit for each in (places, wishes))


def standstills(scenario, places, wishes):
    """Each step and robot that then wishes to move a radius or more for 30 s, and stays within two.

    They are in two lists. A stuck robot's wishes lead somewhere, and a dithering one's cancel out.
    """
    steps, radius = math.ceil(STUCK_FOR / scenario.seconds_per_step), scenario.robot.radius
    wished, later = (
        sliding_window_view(wishes[:-1], steps, 0),
        sliding_window_view(places, steps + 1, 0),
    )
    standing = (abs(wished) >= radius).all(-1) & (abs(later - later[..., :1]).max(-1) < 2 * radius)
    lengths = np.minimum(abs(wished), scenario.robot.max_speed * scenario.seconds_per_step)
    steady = abs((lengths * np.exp(1j * np.angle(wished))).sum(-1)) > 0.4 * lengths.sum(-1)
    return np.argwhere(standing & steady).tolist(), np.argwhere(standing & ~steady).tolist()


def team(seeds, *maps):
    for name, faults in itertools.product(maps, ("none", "actuator")):
        fleet = Scenario(map=name, robot="turtlebot3_burger", rovers=10, faults=faults)
        es, planner, gaps, stuck, dithering = [], [], [], [], 0
        for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
            trial, *paths = follow(fleet.replace(seed=seed))
            jams, dithers = standstills(fleet, *paths)
            stuck += [(seed, *jam) for jam in jams[:1]]
            dithering += bool(dithers)
            es.append(final(trial.task.scores[:, 0]))
            gaps.append(trial.drive.least_gap)
            if len(planner) < PLANNED_SEEDS:
                rival = follow(fleet.replace(seed=seed, learner="planner"))[0]
                planner.append(final(rival.task.scores[:, 0]))
        wall, robot = np.min(gaps, axis=0)
        print(
            f"{Path(name).stem}, {faults}: es has {sum(es[:PLANNED_SEEDS]) / sum(planner):.1%} of planner, "
            f"which has {np.mean(planner) / fleet.bound:.1%} of the bound; at least {wall:.3f} m to "
            f"a wall and {robot:.3f} m to a robot; {dithering} dither; stuck (seed, step, robot): {stuck}",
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
