"""The `events` setting: faults and changes of POIs by step, as a live run records them."""

from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.faults import KINDS, Event
from rover_coordination.settings.poi_events import POI_KINDS
from rover_coordination.settings.registry import TASKS
from rover_coordination.settings.values import SWITCH, Kind, choice, entries, items, text, whole

# An event costs this much, plus one per rover. The limit keeps a run's scenario.yaml readable.
EVENT_COST, MOST_COST = 10, 400_000
_KIND = choice(*KINDS, *POI_KINDS, *(kind for task in TASKS.values() for kind in task.events))
_COUNT = whole(0, 10**8)


def cost(event: Event) -> int:
    return EVENT_COST + len(event.rovers) + len(event.detail) // 10


def _event(given: Any) -> Event:
    if isinstance(given, Event):
        given = given._asdict()
    fields = entries("event field", given, Event._fields, required=("step", "kind", "rovers"))
    listed = items("an event's rovers", fields["rovers"])
    rovers = (rover for each in listed for rover in items("an event's rover", each))
    return Event(
        _COUNT.parse("an event's step", fields["step"]),
        _KIND.parse("fault", fields["kind"]),
        tuple(_COUNT.parse("an event's rover", rover) for rover in rovers),
        SWITCH.parse("an event's clear", fields.get("clear", False)),
        text("an event's detail", fields.get("detail", "")),
    )


def _plain(event: Event) -> dict[str, Any]:
    fields = event._asdict() | {"rovers": list(event.rovers)}
    return {name: value for name, value in fields.items() if value != ""}


def _events(name: str, value: Any) -> tuple[Event, ...]:
    value = value if value != "" else []
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be {EVENTS.valid}")
    events, total = [], 0
    for given in value:
        events.append(_event(given))
        total += cost(events[-1])
        if total > MOST_COST:
            raise InputError(
                f"too many {name}: {EVENT_COST} each plus 1 per rover exceeds {MOST_COST:,}"
            )
    return tuple(events)


EVENTS = Kind(
    _events,
    "a list like [{step: 900, kind: actuator, rovers: [3, 4], clear: false}]",
    lambda events: list(map(_plain, events)),
)
