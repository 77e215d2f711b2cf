"""An operator's requests to add and remove POIs, as events. `waiting` are those not yet applied."""

from collections.abc import Sequence

from rover_coordination.errors import InputError
from rover_coordination.faults import Event
from rover_coordination.settings.places import VALUE
from rover_coordination.settings.poi_events import MOST_ADDED, poi_changes, poi_event
from rover_coordination.settings.rules import check_poi
from rover_coordination.settings.values import COORDINATE
from rover_coordination.sim.plan import check_place
from rover_coordination.tasks.task import Task


def addition(task: Task, waiting: Sequence[Event], x: float, y: float, value: float) -> Event:
    """The POI gets the lowest number that is free, and that the scenario has no plans for."""
    scenario, taken = task.scenario, _present(task, waiting)
    place = COORDINATE.parse("x", x), COORDINATE.parse("y", y)
    check_poi(scenario, *place)
    check_place(scenario, *place)
    planned = (event for event in scenario.events if event.step > task.step)
    taken |= {number for number, _ in poi_changes(planned)}
    if not (free := set(range(scenario.pois, scenario.poi_slots)) - taken):
        raise InputError(f"{MOST_ADDED} POIs have been added, which is the most; remove one first")
    value = VALUE.parse("value", value or scenario.mean_poi_value)
    return poi_event(task.step, min(free), (*place, value))


def removal(task: Task, waiting: Sequence[Event], number: int) -> Event:
    if number not in _present(task, waiting):
        raise InputError(f"there is no POI {number}")
    return poi_event(task.step, number, None)


def _present(task: Task, waiting: Sequence[Event]) -> set[int]:
    """The numbers in use. It refuses if no POI may change."""
    if not task.scenario.task_entry.steerable:
        raise InputError(f"task:={task.scenario.task} places its own POIs")
    if task.step >= task.scenario.steps - 1:
        raise InputError("the run is at its end")
    task.check_room()
    changes = dict(enumerate(task.world.tables()[1][:, 2].tolist())) | dict(poi_changes(waiting))
    return {number for number, present in changes.items() if present}
