"""One trial, from its first step to its last."""

import copy
from typing import Any

from rover_coordination.core.evaluation import Evaluation
from rover_coordination.core.gossip import HEARING, SENDING, Gossip, hear, send
from rover_coordination.core.pilot import Crew, Pilot, decide
from rover_coordination.core.referee import Record, judge
from rover_coordination.core.schedule import Schedule
from rover_coordination.core.world import World, create_world
from rover_coordination.learners import create_learner, weight_count
from rover_coordination.robots.drive import create_drive
from rover_coordination.settings.scenario import Scenario
from rover_coordination.simd import COMPILED, Doubles, Floats, entry, floats

# Pairs of points per call of `advance`: about 0.1 s, after which Ctrl-C and progress get a turn.
WORK_PER_CALL = 50_000_000 if COMPILED else 20_000


@entry
def advance(
    world: World,
    pilot: Pilot,
    learner: Any,
    gossip: Gossip,
    drive: Any,
    evaluation: Any,
    record: Record,
    start: int,
    stop: int,
) -> None:
    rovers = world.rovers
    for step in range(start, stop):
        if gossip.enabled and step % world.window == SENDING:
            send(gossip, learner, world.faults)
        if gossip.enabled and step % world.window == HEARING:
            hear(gossip, learner, rovers, 0, rovers, world.faults)
        decide(pilot, learner, rovers, world.faults, rovers, world.pois, step)
        drive.move(rovers, pilot.moves, step)
        judge(world, evaluation, record, step)
        learner.learn(step, world.evaluations)


@entry
def export(learner: Any, controllers: Floats) -> None:
    learner.export(controllers)


class Trial:
    def __init__(
        self, scenario: Scenario, number: int, policy: Floats | None = None, traced: bool = False
    ) -> None:
        crew = Crew.create(scenario, number, range(scenario.rovers))
        self.scenario, self.step = scenario, 0
        self.world = create_world(scenario, number)
        self.pilot = Pilot.create(scenario, crew)
        self.learner = create_learner(scenario, crew, policy)
        self.gossip = Gossip.create(scenario, weight_count(scenario))
        self.drive = create_drive(scenario, self.world)
        self.evaluation = Evaluation.create(scenario)
        self.record = Record.create(scenario, traced)
        self._schedule = Schedule(scenario, self.world.key)
        pairs = scenario.rovers * (scenario.rovers + scenario.pois)
        self._stride = max(1, WORK_PER_CALL * self.world.rovers.grid.cells() // (9 * pairs + 900))

    @property
    def finished(self) -> bool:
        return self.step == self.scenario.steps

    @property
    def scores(self) -> Doubles:
        """(windows, 3), for the windows that have ended."""
        return self.record.windows[: self.step // self.scenario.window]

    def branch(self, variant: Scenario) -> "Trial":
        """A copy that goes on under other `faults`. It must be taken before they strike."""
        twin = copy.deepcopy(self, {id(self.scenario): variant})
        twin._schedule = Schedule(variant, self.world.key)
        return twin

    def advance(self, until: int | None = None) -> int:
        """Run up to the next fault, for a short while at most. Returns the number of steps run."""
        self._schedule.apply_due(self.step, self.world.faults)
        start, stop = self.step, min(self._schedule.next_step, self.step + self._stride)
        stop = min(stop, until or stop)
        parts = self.world, self.pilot, self.learner, self.gossip, self.drive, self.evaluation
        advance(*parts, self.record, start, stop)
        self.step = stop
        return stop - start

    def controllers(self) -> Floats:
        weights = weight_count(self.scenario)
        controllers = floats(self.scenario.rovers, weights)
        export(self.learner, controllers)
        return controllers[:, :weights]
