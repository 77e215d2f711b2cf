"""Who breaks, and when."""

import heapq
import math
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np

from rover_coordination.faults import KINDS, Event
from rover_coordination.settings.groups import FaultSettings
from rover_coordination.sim.streams import Key, Purpose
from rover_coordination.simd import Ints


def victims(key: Key, rovers: int, fraction: float) -> tuple[int, ...]:
    """The rovers that a fault by fraction strikes. A larger fraction includes a smaller one's."""
    # NumPy freezes RandomState's output, which stored seeds depend on.
    order = np.random.RandomState([*key, Purpose.VICTIMS]).permutation(rovers)
    return tuple(sorted(order[: int(fraction * rovers + 0.5)].tolist()))


def apply(event: Event, faults: Ints) -> None:
    if event.clear:
        faults[list(event.rovers)] &= ~KINDS[event.kind]
    else:
        faults[list(event.rovers)] |= KINDS[event.kind]


def breakdowns(scenario: FaultSettings, key: Key, struck: tuple[int, ...]) -> Iterator[Event]:
    """From `fault_step` on, rovers break at `fault_rate` and are mended at `repair_rate`."""
    random = np.random.RandomState([*key, Purpose.BREAKDOWNS])
    changes: list[tuple[int, int, bool]] = []

    def plan(step: int, rover: int, broken: bool) -> None:
        if rate := scenario.repair_rate if broken else scenario.fault_rate:
            steps = 1 if rate == 1 else 1 + random.exponential() // -math.log1p(-rate)
            if step + steps < scenario.steps:
                heapq.heappush(changes, (step + int(steps), rover, broken))

    broken = set(struck)
    for rover in range(scenario.rovers):
        plan(scenario.fault_step, rover, rover in broken)
    while changes:
        step, rover, mended = heapq.heappop(changes)
        yield from (Event(step, kind, (rover,), mended) for kind in scenario.faults)
        plan(step, rover, not mended)


class Schedule:
    """The faults that a scenario plans, in order. They follow from its settings and its seed."""

    def __init__(self, scenario: FaultSettings, key: Key) -> None:
        struck = victims(key, scenario.rovers, scenario.fault_fraction) if scenario.faults else ()
        planned = [Event(scenario.fault_step, kind, struck) for kind in scenario.faults]
        by_step = attrgetter("step")
        listed = sorted(scenario.events, key=by_step)
        by_chance = breakdowns(scenario, key, struck) if scenario.faults else ()
        self._events = heapq.merge(planned, by_chance, listed, key=by_step)
        self._next, self._end = next(self._events, None), scenario.steps
        self._origin, self._reached = (scenario, key), -1

    def __reduce__(self) -> tuple[Any, ...]:
        """A generator cannot be copied, so a copy plans the same events and skips those that are past."""
        return Schedule, self._origin, {"reached": self._reached}

    def __setstate__(self, state: dict[str, int]) -> None:
        list(self.due(state["reached"]))

    @property
    def next_step(self) -> int:
        """The step of the next event, or the end of the run."""
        return self._next.step if self._next else self._end

    def due(self, step: int) -> Iterator[Event]:
        self._reached = step
        while self._next and self._next.step <= step:
            event, self._next = self._next, next(self._events, None)
            yield event
