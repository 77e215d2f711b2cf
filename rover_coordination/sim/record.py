"""The world's side of a step: score it, keep the record, and turn POIs over."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.faults import STOPPED
from rover_coordination.results.result import COLUMNS, Trace
from rover_coordination.settings.groups import WorldSettings
from rover_coordination.sim.coverage import GAP, Coverage, tally_coverage
from rover_coordination.sim.evaluation import assign
from rover_coordination.sim.points import refile
from rover_coordination.sim.scoring import observer_of
from rover_coordination.sim.world import World, replace_pois
from rover_coordination.simd import Doubles, Floats, blocks, floats, kernel, sqrt, where

MOST_FRAMES = 3000
MOST_POINTS_TRACED = 2_000_000


class Record(NamedTuple):
    windows: Doubles  # (windows, 4), as in `Result.scores`
    differences: Floats  # per rover: D summed over the current window, or the one just ended
    odometers: Floats  # (4, rovers): the last x and y, and the window's distance and working steps
    trace: Trace
    coverage: Coverage
    steps: int

    @classmethod
    def create(cls, scenario: WorldSettings, traced: bool) -> Self:
        most = min(MOST_FRAMES, MOST_POINTS_TRACED // (scenario.rovers + scenario.pois))
        stride = math.ceil(scenario.steps / most)
        frames = scenario.steps // stride if traced else 0
        trace = Trace(
            stride,
            np.zeros((frames, scenario.rovers, 3), np.float32),
            np.zeros((frames, scenario.poi_slots, 4), np.float32),
            np.zeros((frames, scenario.rovers), np.int32),
            np.zeros((frames, scenario.poi_slots), np.int32),
        )
        windows = np.zeros((scenario.windows, len(COLUMNS)))
        arrays = windows, floats(scenario.rovers), floats(4, scenario.rovers)
        return cls(*arrays, trace, Coverage.create(scenario, traced), scenario.steps)


@kernel
def score_step(world: World, evaluation: Any, record: Record, step: int) -> None:
    """Call this when the rovers have made their moves of `step`."""
    assign(evaluation, world, step)
    tally_coverage(world, record.coverage)
    tally(world, record, step)
    tally_travel(world, record, step)
    if (step + 1) % world.window == 0:
        replace_pois(world, step + 1, world.poi_turnover)
        refile(world.pois)


@kernel
def tally(world: World, record: Record, step: int) -> None:
    window, phase = divmod(step, world.window)
    record.windows[window, 0] += world.scores.team[0]
    for rover in blocks(world.rovers.size):
        so_far = record.differences[rover] * (phase > 0)
        record.differences[rover] = so_far + world.scores.difference[rover]
    if phase == world.window - 1 or step == record.steps - 1:
        stretch = world.window / (phase + 1)  # a short last window counts as a whole one would
        record.windows[window, 0] *= stretch
        for rover in range(world.rovers.size):
            record.differences[rover] *= stretch
        for faulty in range(2):
            total, count = 0.0, 0
            for rover in range(world.rovers.size):
                if (world.faults[rover] != 0) == faulty:
                    total, count = total + float(record.differences[rover]), count + 1
            record.windows[window, 1 + faulty] = total / count if count else math.nan
    frame, skipped = divmod(step, record.trace.stride)
    if skipped == record.trace.stride - 1 and frame < len(record.trace.rovers):
        trace_frame(world, record.trace, record.coverage, frame)


@kernel
def tally_travel(world: World, record: Record, step: int) -> None:
    rovers, odometers = world.rovers, record.odometers
    last_x, last_y, distances, steps = odometers[0], odometers[1], odometers[2], odometers[3]
    window, phase = divmod(step, world.window)
    for rover in blocks(rovers.size):
        dx, dy = rovers.x[rover] - last_x[rover], rovers.y[rover] - last_y[rover]
        last_x[rover], last_y[rover] = rovers.x[rover], rovers.y[rover]
        working = where((world.health.flags[rover] & STOPPED) == 0, 1.0, 0.0)
        distances[rover] = distances[rover] * (phase > 0) + working * sqrt(dx * dx + dy * dy)
        steps[rover] = steps[rover] * (phase > 0) + working
    if phase == world.window - 1 or step == record.steps - 1:
        distance = count = 0.0
        for number in range(rovers.size):
            distance, count = distance + float(distances[number]), count + float(steps[number])
        record.windows[window, 3] = distance / max(count, 1.0)


@kernel
def trace_frame(world: World, trace: Trace, coverage: Coverage, frame: int) -> None:
    rovers, pois = world.rovers, world.pois
    for rover in range(rovers.size):
        trace.faults[frame, rover] = world.faults[rover]
        for field, values in enumerate((rovers.x, rovers.y, rovers.heading)):
            trace.rovers[frame, rover, field] = values[rover]
    for poi in range(pois.size):
        trace.gaps[frame, poi] = coverage.present[poi, GAP]
        trace.pois[frame, poi, 3] = observer_of(world.scores, poi)
        for field, values in enumerate((pois.x, pois.y, pois.value)):
            trace.pois[frame, poi, field] = values[poi]
