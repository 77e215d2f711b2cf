"""One trial, from its first step to its last."""

import copy
from functools import cached_property
from typing import Any

from rover_coordination.agents.runner import AgentRunner
from rover_coordination.agents.sensorimotor import View
from rover_coordination.agents.user import UserLearner
from rover_coordination.settings.registry import TASKS, load
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.gossip import SENDING
from rover_coordination.sim.robot_drive import create_drive, move
from rover_coordination.sim.schedule import Schedule
from rover_coordination.sim.world import file_everything
from rover_coordination.simd import COMPILED, Floats, compiled_for
from rover_coordination.simd.handles import Table
from rover_coordination.tasks.task import Task
from rover_coordination.training.coevolution import Coevolution
from rover_coordination.training.steps import Exchange, advance, carry_out

# Pairs of points per call of `advance`: about 0.1 s, after which Ctrl-C and progress get a turn.
WORK_PER_CALL = 50_000_000 if COMPILED else 10_000
MOST_IN_PYTHON = 100  # steps per call, for a user's learner


class Trial:
    def __init__(
        self, scenario: Scenario, number: int, policy: Floats | None = None, traced: bool = False
    ) -> None:
        self.task: Task = load(TASKS, scenario.task)(scenario, number, traced)
        self.rovers, world = (
            AgentRunner(scenario, number, range(scenario.rovers), policy),
            self.task.world,
        )
        self.drive, self._number = create_drive(scenario, world), number
        self.view = View(world.rovers, world.pois, world.faults, world.evaluations)
        pairs = scenario.rovers * (scenario.rovers + scenario.pois)
        pairs *= scenario.rovers if scenario.agent_entry.central else 1
        self._stride = max(
            1, WORK_PER_CALL // (pairs * 9 // max(9, world.rovers.grid.cells()) + 100)
        )
        self._coevolution = None
        if scenario.evolves:
            self._coevolution = Coevolution(self.task, self.rovers.agent, policy is not None)

    @property
    def parts(self) -> tuple[Any, ...]:
        """With an `Exchange` after them, they are a row of the table that `carry_out` takes."""
        task = self.task
        return task.world, task.evaluation, task.record, self.rovers.motor, self.drive

    def branch(self, variant: Scenario) -> "Trial":
        """A copy that goes on under other `faults`. It must be taken before they strike."""
        twin = copy.deepcopy(self, {id(self.task.scenario): variant, id(self.task.schedule): None})
        twin.task.schedule = Schedule(variant, self.task.world.key)
        return twin

    def freeze(self) -> None:
        """Go on with the controllers as they are, as `policy` and `learning: false` would."""
        scenario, rovers = self.task.scenario.replace(learning=False), self.rovers
        frozen = AgentRunner(scenario, self._number, range(scenario.rovers), rovers.controllers())
        frozen.motor = rovers.motor._replace(group=frozen.motor.group)
        self.rovers, self._coevolution = frozen, None
        vars(self).pop("_table", None)

    def advance(self, until: int | None = None) -> int:
        """Run up to the next fault, for a short while at most. Returns the number of steps run."""
        task, rovers, start = self.task, self.rovers, self.task.step
        task.begin_step()
        if self._coevolution and start % task.scenario.window == 0:
            self._coevolution.evolve(task, rovers, self.drive)
        stop = min(task.next_stop, start + self._stride, until or task.scenario.steps)
        compiled = task.compiled and not task.user_evaluation.function
        if compiled and rovers.compiled:
            world, evaluation, record, motor, drive = self.parts
            advance(
                world, evaluation, record, motor, rovers.agent, rovers.gossip, drive, start, stop
            )
            task.passed(stop - start)
        elif compiled and isinstance(rovers.agent, UserLearner):
            self._steps_of_users_learner(min(stop, start + MOST_IN_PYTHON))
        else:
            self._step_as_the_nodes_do()
        return task.step - start

    def _steps_of_users_learner(self, stop: int) -> None:
        """All but the learner's own part of a step is one compiled call."""
        task, agent, motor, table = self.task, self.rovers.agent, self.rovers.motor, self._table
        carry_out(table, 0, 1, task.step, False, True)
        for step in range(task.step, stop):
            agent.act(step, motor.sensors, motor.outputs)
            carry_out(table, 0, 1, step, True, step + 1 < stop)
            agent.learn(step, task.world.evaluations)
        task.passed(stop - task.step)

    @cached_property
    def _table(self) -> Table:
        return Table([(*self.parts, Exchange.create(0, 0, 0))])

    def _step_as_the_nodes_do(self) -> None:
        task, rovers, view, step = self.task, self.rovers, self.view, self.task.step
        if view.rovers.grid.cells() > 1:
            file_everything(task.world)  # a task may have moved things
        report = rovers.gossip.enabled and step % rovers.gossip.window == SENDING
        rovers.respond(view, view, task.briefing(), step, step > 0, report, True)
        self._move(self.drive, view.rovers, rovers.motor.moves, step)
        task.end_step(dict(enumerate(getattr(rovers.agent, "choices", ()))))
        if task.finished:
            rovers.respond(view, view, task.briefing(), task.step, True, False, False)

    @cached_property
    def _move(self) -> Any:
        return compiled_for(move, self.drive, self.view.rovers, self.rovers.motor.moves, 0)
