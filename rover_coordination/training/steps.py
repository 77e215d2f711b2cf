"""The compiled step: with an agent in the loop, or for a caller who chooses the moves."""

from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.agents.runner import respond
from rover_coordination.agents.sensorimotor import Sensorimotor, View
from rover_coordination.sim.gossip import SENDING, Gossip
from rover_coordination.sim.record import Record, score_step
from rover_coordination.sim.sensing import SENSORS
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Floats, entry, kernel


@entry
def advance(
    world: World,
    evaluation: Any,
    record: Record,
    motor: Sensorimotor,
    agent: Any,
    gossip: Gossip,
    drive: Any,
    start: int,
    stop: int,
) -> None:
    """After the last step of all, the rovers learn once more and do not move."""
    view = View(world.rovers, world.pois, world.faults, world.evaluations)
    for step in range(start, stop + (stop == record.steps)):
        report = gossip.enabled and step % gossip.window == SENDING
        respond(motor, agent, gossip, view, view, step, step > 0, report, step < stop)
        if step < stop:
            drive.move(world.rovers, motor.moves, step)
            score_step(world, evaluation, record, step)


class Exchange(NamedTuple):
    """What a caller and its worlds tell each other, with a row per world and then per rover."""

    actions: Floats  # ahead and left, from -1 to 1
    observations: Floats
    rewards: Floats
    differences: Floats
    team_scores: Doubles
    states: Floats  # each rover's x, y and heading, then each POI's x, y and value

    @classmethod
    def create(cls, worlds: int, rovers: int, pois: int) -> Self:
        def zeros(*shape: int) -> Floats:
            return np.zeros((worlds, *shape), np.float32)

        per_rover = zeros(rovers, 2), zeros(rovers, SENSORS), zeros(rovers), zeros(rovers)
        return cls(*per_rover, np.zeros(worlds), zeros(rovers + pois, 3))


@entry
def carry_out(table: Any, first: int, last: int, step: int, move: bool, sense: bool) -> None:
    """In some worlds of a table: make the moves of `step`, and sense for the next.

    Without `move`, sense for `step` itself. With an empty exchange, the caller uses the motor's arrays.
    """
    for number in range(first, last):
        world, evaluation, record, motor, drive, exchange = table[number]
        if move:
            for rover in range(exchange.actions.shape[1]):
                for axis in range(2):
                    motor.outputs[axis, rover] = 0.5 + 0.5 * exchange.actions[number, rover, axis]
            motor.command(step)
            drive.move(world.rovers, motor.moves, step)
            score_step(world, evaluation, record, step)
        if sense:
            view = View(world.rovers, world.pois, world.faults, world.evaluations)
            motor.sense(view, view, step + move)
        if len(exchange.actions):
            tell(exchange, number, world, motor)


@kernel
def tell(exchange: Exchange, number: int, world: World, motor: Sensorimotor) -> None:
    rovers, pois = world.rovers, world.pois
    exchange.team_scores[number] = world.scores.team[0]
    for rover in range(rovers.size):
        exchange.rewards[number, rover] = world.evaluations[rover]
        exchange.differences[number, rover] = world.scores.difference[rover]
        for sensor in range(SENSORS):
            exchange.observations[number, rover, sensor] = motor.sensors[sensor, rover]
    for first, points, last_field in ((0, rovers, rovers.heading), (rovers.size, pois, pois.value)):
        for point in range(points.size):
            row = exchange.states[number, first + point]
            row[0], row[1], row[2] = points.x[point], points.y[point], last_field[point]
