"""The events that add and remove POIs. A POI's number is its place in the world's arrays."""

from collections.abc import Iterable

from rover_coordination.errors import InputError
from rover_coordination.faults import Event
from rover_coordination.settings.places import VALUE, Place
from rover_coordination.settings.values import COORDINATE, whole

ADD_POI, REMOVE_POI = POI_KINDS = "add_poi", "remove_poi"
MOST_ADDED = 100  # at a time. They have the numbers after those of the scenario's own POIs.
_FIELDS = {"number": whole(0, 10**6), "x": COORDINATE, "y": COORDINATE, "value": VALUE}


def poi_event(step: int, number: int, place: Place | None) -> Event:
    """One that puts a POI at a place in metres, or with None removes it."""
    detail = " ".join(map(str, (number, *(place or ()))))
    return Event(step, ADD_POI if place else REMOVE_POI, (), detail=detail)


def poi_change(event: Event) -> tuple[int, Place | None]:
    """The reverse of `poi_event`."""
    names, words = list(_FIELDS)[: None if event.kind == ADD_POI else 1], event.detail.split()
    if len(words) != len(names) or event.rovers or event.clear:
        raise InputError(f"{event.kind} takes rovers: [] and a detail of: {' '.join(names)}")
    number, *place = (
        _FIELDS[name].parse(f"a POI's {name}", word)
        for name, word in zip(names, words, strict=True)
    )
    return number, tuple(place) or None


def poi_changes(events: Iterable[Event]) -> list[tuple[int, Place | None]]:
    """In the order in which they happen."""
    chosen = [event for event in events if event.kind in POI_KINDS]
    return [poi_change(event) for event in sorted(chosen, key=lambda event: event.step)]


def slots_for(pois: int, events: Iterable[Event]) -> int:
    """How many numbers a run uses that starts with so many POIs."""
    changes = poi_changes(events)
    slots = max([pois, *(number + 1 for number, place in changes if place)])
    for number, place in changes:
        if place and not pois <= number < pois + MOST_ADDED:
            last = pois + MOST_ADDED - 1
            raise InputError(f"an added POI needs a number from {pois} to {last}, not {number}")
        if number >= slots:
            raise InputError(f"an event removes POI {number}, which never exists")
    return slots
