"""A mission in MuJoCo without ROS: the real guards, roster, agents and task, called in turn.

It takes a fifth of the time of `backend:=mujoco`, whose commands and goals come one period later.
It never gives a POI up as unreachable.
"""

import cmath
import copy
import math

import numpy as np

from rover_coordination import Scenario
from rover_coordination.faults import Event
from rover_coordination.physics.chassis import BEAMS, SCAN_RANGE, SCAN_RATE
from rover_coordination.physics.firmware import Firmware
from rover_coordination.physics.mujoco_floor import MujocoFloor
from rover_coordination.physics.truth import Truth
from rover_coordination.safety.guard import Guard, Memory
from rover_coordination.safety.laser import nearest_points
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.roster import Roster
from rover_coordination.safety.timing import PERIOD
from rover_coordination.sim.gossip import SENDING
from rover_coordination.training.engine import Trial


class Rehearsal:
    """`bases` are settings that only the physics knows of. `holds` has each held robot's reason."""

    def __init__(self, bases=None, **settings):
        self.scenario = scenario = Scenario(**settings)
        self.floor, team = MujocoFloor(scenario.replace(**bases or {})), range(scenario.rovers)
        self._firmware = Firmware([scenario.profile(number) for number in team])
        self._trial = Trial(scenario, 0, traced=True)
        self.task, self.truth = self._trial.task, Truth(self._trial.task)
        self.guards = [Guard(scenario, number, Memory(), 0.0) for number in team]
        self._roster = Roster.of(scenario, self.task.world.tables()[0].tolist())
        self._roster.autostart(math.inf, math.inf)
        self._moves, self._announced, self._ticks, self.holds = [0j] * len(team), False, 0, {}

    def branch(self, faults):
        """A copy that goes on under other faults. It must be taken before they strike."""
        twin = self._trial.branch(self.scenario.replace(faults=faults))
        return copy.deepcopy(self, {id(self._trial): twin, id(self.task): twin.task})

    def run(self, until=math.inf):
        """It also stops once every robot is held. Returns the truth's table."""
        roster = self._roster
        while self.task.step < min(until, self.scenario.steps) and roster.idle_for < 5:
            self._ticks += 1
            now = self._ticks * PERIOD
            self.floor.advance(self._firmware.advance(PERIOD), PERIOD)
            self._run_guards(now, roster.traffic(now, "run", True, False))
            self.truth.places = self.floor.poses[:, :2] @ (1, 1j)
            self.truth.look()
            if roster.step_is_due(now, True):
                self._step(now)
        return self.truth.table()

    def _run_guards(self, now, traffic):
        floor, tracked = self.floor, self.scenario.localization == "pose"
        readings = zip(self.guards, floor.odometry.tolist(), floor.poses.tolist(), strict=True)
        for number, (guard, odometry, pose) in enumerate(readings):
            guard.take_traffic(now, traffic)
            guard.take_move(now, self.task.step, self._moves[number])
            guard.take_reading(now, now, Pose(*(pose if tracked else odometry)))
            if tracked:
                guard.localizer.take_odometry(now, now, Pose(*odometry))
            profile = self.scenario.profile(number)
            if profile.scan and (self._ticks + number) % round(1 / SCAN_RATE / PERIOD) == 0:
                scan = floor.scan(number), 0.0, math.tau / BEAMS, SCAN_RANGE
                guard.take_scan(now, now, nearest_points(profile, *scan))
            speed, turn = guard.command(now)
            self._firmware.take(number, (speed.real, speed.imag, turn))
            state = guard.state(now)
            self._roster.take_state(now, number, state)
            if self.task.step and not state.driving:
                self.holds.setdefault(number, state.condition)

    def _step(self, now):
        task, scenario, rovers, view = (
            self.task,
            self.scenario,
            self._trial.rovers,
            self._trial.view,
        )
        for number, robot in enumerate(self._roster.robots):
            x, y, view.rovers.heading[number] = robot.pose
            view.rovers.x[number], view.rovers.y[number] = scenario.to_units(x, y)
            task.happen(Event(task.step, "absent", (number,), robot.observing(now)))
            task.happen(Event(task.step, "dropped", (number,), not robot.dropped))
        if self._announced:
            self.truth.score()
            task.end_step({})
        if not task.finished:
            task.begin_step()
            step, self._announced = task.step, True
            report = rovers.gossip.enabled and step % rovers.gossip.window == SENDING
            rovers.respond(view, view, task.briefing(), step, step > 0, report, True)
            scale = scenario.metres_per_unit / scenario.seconds_per_step
            self._moves = [
                complex(*move) * cmath.rect(scale, robot.pose.heading)
                for move, robot in zip(np.transpose(rovers.motor.moves), self._roster.robots)  # noqa: B905
            ]
