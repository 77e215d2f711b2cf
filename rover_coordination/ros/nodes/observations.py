"""A task's step as an Observation message."""

from typing import Any

import numpy as np

from rover_coordination.msg import Observation
from rover_coordination.ros.nodes.node import sequence, time_of
from rover_coordination.settings.scenario import Scenario
from rover_coordination.sim.gossip import HEARING
from rover_coordination.tasks.task import Task


def observation_of(task: Task, scored: bool, run: str, settings: str) -> Observation:
    """With the evaluations, if the step before was `scored`."""
    scenario, world, step, pois = task.scenario, task.world, task.step, task.pois_used
    seen = Observation(
        step=step, steps=scenario.steps, finished=task.finished, run=run, settings=settings
    )
    seen.stamp = time_of(step, scenario.seconds_per_step)
    size, rovers, places = scenario.rovers, world.rovers, world.pois
    seen.rover_x, seen.rover_y = sequence(rovers.x[:size]), sequence(rovers.y[:size])
    seen.rover_heading, seen.faults = sequence(rovers.heading[:size]), sequence(world.faults[:size])
    seen.poi_x, seen.poi_y = sequence(places.x[:pois]), sequence(places.y[:pois])
    seen.poi_value = sequence(places.value[:pois])
    if places.walls.has_walls() and (obstructed := places.walls.obstructed[:, :pois]).any():
        seen.obstructed = sequence(obstructed.astype(np.uint8))
    if scored:
        seen.evaluations = sequence(world.evaluations[:size])
    return seen


def add_gossip(scenario: Scenario, seen: Observation, senders: Any, controllers: Any) -> None:
    """If it is due. `controllers` has a row for every rover."""
    if scenario.gossips and seen.step % scenario.window == HEARING:
        seen.gossip_senders = sequence(senders.astype(np.int32))
        seen.gossip_weights = sequence(controllers[senders])
