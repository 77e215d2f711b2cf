"""The world's side of a step, which the offline engine and the world node both drive."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination.agents.agent import Briefing
from rover_coordination.errors import InputError
from rover_coordination.faults import INJECTABLE, Event
from rover_coordination.results.audit import write_coverage, write_planned
from rover_coordination.settings import events
from rover_coordination.settings.poi_events import POI_KINDS, poi_change, slots_for
from rover_coordination.settings.scenario import Scenario
from rover_coordination.settings.values import several
from rover_coordination.sim import schedule
from rover_coordination.sim.coupling import create_evaluation
from rover_coordination.sim.record import Record, score_step
from rover_coordination.sim.user_evaluation import UserEvaluation
from rover_coordination.sim.world import create_world, place_poi
from rover_coordination.simd import Doubles, compiled_for, entry

_score_step = entry(score_step)


class Task:
    """One trial's world. It scores as the 2006 paper does, until a subclass says otherwise.

    Whatever happens to it from outside is an event, so that a run can be replayed.
    """

    compiled = False  # whether the engine may do its steps in compiled code, without calling it
    live = False  # whether steps go on while it works in the background
    pois_used: int  # no POI has had a number this high

    def __init__(
        self, scenario: Scenario, trial: int, traced: bool, resumed: Path | None = None
    ) -> None:
        """`resumed` is a folder in which this same run was last saved."""
        self.scenario, self.step = scenario, 0
        self.world, self.record = create_world(scenario, trial), Record.create(scenario, traced)
        self.evaluation, self.user_evaluation = self.create_evaluations()
        self.schedule = schedule.Schedule(scenario, self.world.key)
        self.keep_events(scenario.events)
        self.note_places()

    def create_evaluations(self) -> tuple[Any, UserEvaluation]:
        """What the compiled step scores with, and what may follow it in Python."""
        users = UserEvaluation(self.scenario, may_join=True)
        ours = create_evaluation(self.scenario, self.scenario.communication_range)
        return users.joined(ours, self.world), users

    @property
    def finished(self) -> bool:
        return self.step == self.scenario.steps

    @property
    def scores(self) -> Doubles:
        """As in `Result.scores`, for the windows that have ended."""
        return self.record.windows[: self.scenario.windows_by(self.step)]

    def place_rovers(self, poses: Any) -> None:
        """From a row of x, y and heading for each."""
        rovers, size = self.world.rovers, self.scenario.rovers
        rovers.x[:size], rovers.y[:size], rovers.heading[:size] = poses.T

    @property
    def next_stop(self) -> int:
        """The step up to which compiled code may go without calling it."""
        return self.schedule.next_step

    def note_places(self) -> None:
        """Call this after placing rovers, so that it does not count as travel."""
        self.record.odometers[:2] = self.world.rovers.x, self.world.rovers.y

    def begin_step(self) -> list[Event]:
        """Apply what the scenario plans for this step."""
        due = list(self.schedule.due(self.step))
        for event in due:
            self.apply(event)
        return due

    def apply(self, event: Event) -> None:
        if event.kind in POI_KINDS:
            number, place = poi_change(event)
            place_poi(self.world, self.scenario, number, place)
            self.pois_used = max(self.pois_used, number + 1)
        else:
            schedule.apply(event, self.world.faults)

    def end_step(self, choices: dict[int, int]) -> None:
        """Score the rovers where they now are. `choices` are what they reported, by rover."""
        with self.scoring():
            self.score_function(self.world, self.evaluation, self.record, self.step)

    @contextmanager
    def scoring(self) -> Iterator[None]:
        with self.evaluating():
            yield
        self.passed(1)

    def evaluating(self) -> AbstractContextManager[None]:
        """Around the compiled scoring of a step."""
        return self.user_evaluation.around_step(self.world)

    def passed(self, steps: int) -> None:
        """So many more steps have been scored."""
        self.step += steps

    @cached_property
    def score_function(self) -> Callable[..., None]:
        """Reading this compiles it."""
        return compiled_for(_score_step, self.world, self.evaluation, self.record, 0)

    def requested(self, fault: Any) -> list[Event]:
        """The events that a Fault message asks for."""
        size, rovers, fraction = self.scenario.rovers, fault.rovers, fault.fraction
        kinds = several("fault", INJECTABLE).parse(
            "kind", "" if fault.kind.lower() == "all" else fault.kind
        )
        if not kinds and not fault.clear:
            raise InputError(f"it names no kind; choose from {', '.join(INJECTABLE)}")
        if not 0 <= fraction <= 1:
            raise InputError(f"fraction must be from 0 to 1, not {fraction}")
        if rovers and (fraction or min(rovers) < 0 or max(rovers) >= size):
            raise InputError(f"give either rovers from 0 to {size - 1}, or a fraction")
        if not (rovers or fraction or fault.clear):
            raise InputError("it names neither rovers nor a fraction")
        if not fault.clear:
            self.check_room()
        struck = tuple(sorted(set(rovers))) or schedule.victims(self.world.key, size, fraction or 1)
        return [Event(self.step, kind, struck, fault.clear) for kind in kinds or INJECTABLE]

    def check_room(self) -> None:
        """Half is kept for the world's own events, so that the record can always be read back."""
        if self._cost > events.MOST_COST // 2:
            raise InputError("this run has recorded as many events as a scenario file can hold")

    def happen(self, event: Event) -> Event | None:
        """Apply and record an event at this step. Returns the part of it that changed anything."""
        before = self.world.faults.copy()
        self.apply(event)
        changed = tuple(np.flatnonzero(before != self.world.faults).tolist())
        if self.finished or (event.rovers and not changed):
            return None
        event = event._replace(step=self.step, rovers=changed)
        if self._cost + events.cost(event) <= events.MOST_COST:
            self._cost += events.cost(event)
            self.events.append(event)
        return event

    def keep_events(self, recorded: Sequence[Event]) -> None:
        self.events, self._cost = list(recorded), sum(map(events.cost, recorded))
        self.pois_used = slots_for(self.scenario.pois, recorded)

    def briefing(self) -> Briefing:
        return Briefing()

    def news(self) -> list[str]:
        """Lines for the log, since the last call."""
        return []

    def captions(self) -> tuple[str, list[str], list[str], list[str]]:
        """For viewers: its progress, the labels of the POIs and rovers, and what each rover does."""
        return "", [], [], []

    def extras(self) -> dict[str, Any]:
        """What else a checkpoint must hold, as JSON takes it."""
        return {}

    def take_extras(self, extras: dict[str, Any]) -> None:
        """The last part of resuming."""

    def saver(self) -> Callable[[Path], None]:
        """A function that writes its own files as they are now. Another thread may call it later."""
        coverage, last = self.record.coverage.table(self.scenario), self.step - 1

        def save(folder: Path) -> None:
            write_coverage(folder, coverage)
            if not self.live:  # the world node keeps a log of its own
                write_planned(folder, schedule.Schedule(self.scenario, self.world.key).due(last))

        return save
