"""The rover domain in episodes: each POI scores its sum, its best step, its last or its first.

G, D and D++ are those of the episode so far, and a step's score is how much they have grown. So a
step's scores add up to the episode's, which is what a learner that is told of every step needs.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rover_coordination.settings.episodic import FALLOFFS, SCORINGS
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.evaluation import CFL, kind_of
from rover_coordination.sim.maths import FAR, clip
from rover_coordination.sim.observers import NOBODY
from rover_coordination.sim.points import refile
from rover_coordination.sim.ranking import (
    Ranking,
    compared_with,
    counterfactual_rows,
    deltas_at,
    evaluation_of,
    rank,
    worth_in_row,
)
from rover_coordination.sim.record import Record
from rover_coordination.sim.streams import Purpose, stream, uniform
from rover_coordination.sim.world import World, replace_pois
from rover_coordination.simd import (
    Doubles,
    Floats,
    Indices,
    Ints,
    Lanes,
    blocks,
    floats,
    kernel,
    maximum,
    where,
)

SUM, BEST, FINAL, FIRST = map(SCORINGS.index, ("sum", "best", "final", "first"))


class Starts(NamedTuple):
    poses: Floats  # (3, rovers): x, y and heading,
    spread: tuple[float, float, float]  # and the width of the interval about each
    moves_rovers: bool  # robots cannot be put back
    redraws_rovers: bool
    redraws_pois: bool

    @classmethod
    def create(cls, scenario: Scenario, world: World) -> Self:
        poses = np.array([world.rovers.x, world.rovers.y, world.rovers.heading])
        spread = scenario.start_spread, scenario.start_spread, 0.0 if scenario.team else math.tau
        if not scenario.team:
            poses[2] = 0
            if scenario.start == "scattered":
                poses[0], poses[1] = world.width / 2, world.height / 2
                spread = world.width, world.height, math.tau
        redrawn = "rovers" in scenario.redraw, "pois" in scenario.redraw
        return cls(poses, spread, scenario.backend == "sim", *redrawn)


class Episode(NamedTuple):
    """It takes the place of an `Evaluation`."""

    kind: int
    scoring: int
    starts: Starts
    ranking: Ranking
    values: Floats  # of the POIs, whether or not they are used up
    suggested: Floats  # (pois, rovers): 1 where a rover gets counterfactual partners
    scored: Floats  # per POI so far,
    imagined: Floats  # (rows, pois, rovers): and the same for each row of `changes`
    changes: Floats  # (rows, rovers): as `evaluation_of` takes them
    team: Doubles  # so far: G,
    differences: Floats  # each D,
    evaluations: Floats  # and what each rover learns from
    paths: Floats  # (window, 2, rovers)
    steps_done: Ints  # in an array of one
    everyone: Indices
    known: Indices  # `assign` wants these two of any evaluation
    communication_range: float = 0.0

    @classmethod
    def create(cls, scenario: Scenario, world: World) -> Self:
        rovers, pois, kind = scenario.rovers, scenario.pois, kind_of(scenario)
        couplings, radii = np.transpose(scenario.poi_rules)
        far, falloff = np.minimum(radii**2, FAR), FALLOFFS.index(scenario.falloff)
        ranking = Ranking.create(pois, world.scoring.near, far, couplings, falloff)
        rows = counterfactual_rows(kind, int(couplings.max()))
        suggested = floats(pois, rovers) + np.float32(kind != CFL)
        if kind == CFL:
            for rover, own in enumerate(_suggestions(scenario, world.pois.value[:pois], couplings)):
                suggested[list(own), rover] = 1
        return cls(
            kind,
            SCORINGS.index(scenario.scoring),
            Starts.create(scenario, world),
            ranking,
            world.pois.value.copy(),
            suggested,
            scored=floats(pois),
            imagined=floats(rows, pois, rovers),
            changes=floats(rows, rovers),
            team=np.zeros(1),
            differences=floats(rovers),
            evaluations=floats(rovers),
            paths=floats(scenario.window, 2, rovers),
            steps_done=np.zeros(1, np.int32),
            everyone=np.arange(rovers, dtype=np.uint32),
            known=np.zeros(rovers + 1, np.uint32),
        )

    @kernel
    def score_team(self, world: World) -> None:
        rovers, pois, scores, ranking = world.rovers, world.pois, world.scores, self.ranking
        for poi in blocks(pois.size):
            rank(ranking, pois, self.values, poi, rovers, self.everyone)
            scores.observed[poi], scores.observer[poi] = (
                ranking.observed[poi],
                ranking.observer[poi],
            )
            self.scored[poi] = combined(self.scoring, self.scored[poi], ranking.observed[poi])
            if self.scoring == FIRST:
                pois.value[poi] = where(self.scored[poi] > 0.0, 0.0, self.values[poi])
        team = 0.0
        for number in range(pois.size):
            team += float(self.scored[number])
            if self.scoring == FINAL or ranking.deltas[0, number] < FAR:
                imagine(self, world, number)
        scores.team[0], self.team[0] = team - self.team[0], team
        evaluate_rovers(self, world)
        path = self.paths[self.steps_done[0]]
        for rover in blocks(rovers.size):
            path[0][rover], path[1][rover] = rovers.x[rover], rovers.y[rover]
        self.steps_done[0] += 1

    @kernel
    def among(self, world: World, cell: int, rover: int, known: Indices) -> float:
        """An episode is scored for the whole team, whoever is cut off."""
        return float(world.evaluations[rover])


def _suggestions(scenario: Scenario, values: Floats, couplings: Doubles) -> list[tuple[int, ...]]:
    """Unless they are given, the rovers are dealt out to the most valuable POIs, as many as each needs."""
    order = np.argsort(-values, kind="stable")
    dealt = np.resize(np.repeat(order, couplings[order].astype(int)), scenario.rovers)
    return list(scenario.suggestions) or [(poi,) for poi in dealt.tolist()]


@kernel
def combined(scoring: int, before: Lanes, now: Lanes) -> Lanes:
    """A POI's score after a step in which it is worth `now`."""
    if scoring == SUM:
        return before + now
    if scoring == BEST:
        return maximum(before, now)
    return where((before > 0.0) & (scoring == FIRST), before, now)


@kernel
def imagine(episode: Episode, world: World, poi: int) -> None:
    """Score a POI's step without each rover, and with copies of it. All paths stay as they are."""
    ranking, rovers = episode.ranking, world.rovers
    for rover in blocks(rovers.size):
        own = deltas_at(ranking, world.pois, poi, rovers, rover, rovers.value)
        partnered = where(episode.suggested[poi][rover] > 0.0, own, NOBODY)
        for row in range(len(episode.imagined)):
            now = worth_in_row(ranking, episode.kind, row, poi, partnered if row else own)
            scored = episode.imagined[row][poi]
            scored[rover] = combined(episode.scoring, scored[rover], now)


@kernel
def evaluate_rovers(episode: Episode, world: World) -> None:
    changes, kind = episode.changes, episode.kind
    for rover in blocks(world.rovers.size):
        for row in range(len(changes)):
            change = 0.0
            for poi in range(world.pois.size):
                actual = compared_with(kind, row, episode.scored[poi])
                change += episode.imagined[row][poi][rover] - actual
            changes[row][rover] = change
        difference = 0.0 - changes[0][rover]
        own = evaluation_of(kind, changes, rover, episode.team[0], world.rovers.size)
        world.scores.difference[rover] = difference - episode.differences[rover]
        world.evaluations[rover] = own - episode.evaluations[rover]
        episode.differences[rover], episode.evaluations[rover] = difference, own


@kernel
def begin_episode(episode: Episode, world: World, record: Record, step: int) -> None:
    """Put everything at its start. Doing so again for the same step gives the same episode."""
    rovers, pois, starts = world.rovers, world.pois, episode.starts
    for poi in blocks(pois.size):
        pois.value[poi], episode.scored[poi] = episode.values[poi], 0.0
    if starts.redraws_pois:
        replace_pois(world, step, 1.0)
        for poi in blocks(pois.size):
            episode.values[poi] = pois.value[poi]
    for rover in blocks(rovers.size):
        if starts.moves_rovers:
            drawn_at = step * starts.redraws_rovers
            source = stream(world.key, Purpose.START, world.numbers[rover], drawn_at)
            x = starts.poses[0][rover] + starts.spread[0] * (uniform(source, 1) - 0.5)
            y = starts.poses[1][rover] + starts.spread[1] * (uniform(source, 2) - 0.5)
            heading = starts.poses[2][rover] + starts.spread[2] * (uniform(source, 0) - 0.5)
            rovers.x[rover], rovers.y[rover] = clip(x, 0.0, world.width), clip(y, 0.0, world.height)
            rovers.heading[rover] = heading
        record.odometers[0][rover], record.odometers[1][rover] = rovers.x[rover], rovers.y[rover]
        episode.differences[rover] = episode.evaluations[rover] = 0.0
        for row in range(len(episode.imagined)):
            for number in range(pois.size):
                episode.imagined[row][number][rover] = 0.0
    episode.team[0], episode.steps_done[0] = 0.0, 0
    for points in (rovers, pois):
        refile(points)
