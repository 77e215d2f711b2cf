"""One moment of a run, as every view shows it."""

from collections import deque
from collections.abc import Sequence
from itertools import zip_longest
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rover_coordination import faults
from rover_coordination.results.result import Result
from rover_coordination.settings.scenario import Scenario
from rover_coordination.views.floor_plan import NO_WALLS, floor_plan

# Okabe and Ito's colours and Tol's, which stay distinct under colour blindness.
# The first that applies wins.
STATES = {
    "absent": "#BBBBBB",
    "held": "#EE3377",
    "dropped": "#777777",
    "dead": "#444444",
    "stuck": "#000000",
    "actuator": "#D55E00",
    "reversed": "#CC79A7",
    "skewed": "#882255",
    "controller": "#E69F00",
    "sensor": "#999933",
    "communication": "#56B4E9",
    "healthy": "#0072B2",
}
MARKED = {"sticky": "stuck", "one_sided": "stuck"}  # the colours of events that befall POIs
POI_COLOUR, ALARM_COLOUR = "#009E73", "#CC0000"
DART = np.array([0.7, -0.4 + 0.38j, -0.4 - 0.38j])  # the corners of a rover of length 1
TRAIL_STEPS = 12
MOST_CURVE_POINTS, MOST_MARKS = 400, 40


class Frame(NamedTuple):
    """Lengths are in world units."""

    step: int
    steps: int
    status: str
    size: tuple[float, float]
    rovers: NDArray[Any]  # (n, 3): x, y, heading
    faults: NDArray[Any]  # (n,)
    trails: NDArray[Any]  # (k, n, 2), oldest first
    pois: NDArray[Any]  # (m, 4): x, y, value as a share of the greatest (0: none), observer or -1
    neglected: NDArray[Any]  # (m,)
    curve: NDArray[Any]  # (w, 2): step, G
    bound: float
    marks: list[tuple[int, str]]  # when faults came and went
    poi_labels: Sequence[str] = ()
    rover_labels: Sequence[str] = ()
    holds: Sequence[str] = ()  # what holds each real robot back, if anything
    walls: NDArray[Any] = NO_WALLS  # as `floor_plan` gives them


def state_of(flags: int, hold: str = "") -> str:
    applies = {"held": bool(hold), "healthy": True}
    return next(name for name in STATES if applies.get(name, flags & faults.KINDS.get(name, 0)))


def colours(frame: Frame) -> list[str]:
    """Of the rovers."""
    return [STATES[state_of(*each)] for each in zip_longest(frame.faults.tolist(), frame.holds)]


def poi_sizes(frame: Frame) -> NDArray[Any]:
    """Their drawn widths, where that of the scenario's greatest is 1."""
    return np.asarray(frame.pois[:, 2].clip(0.3, 1.5) * (frame.pois[:, 2] > 0))


def describe_faults(flags: int) -> str:
    return ", ".join(faults.names(flags)) or "healthy"


def headline(frame: Frame) -> str:
    parts = [
        f"step {frame.step}",
        f"{np.count_nonzero(frame.faults)} of {len(frame.faults)} faulty",
    ]
    if len(frame.curve):
        parts.insert(1, f"G {frame.curve[-1, 1]:.3g}")
    if frame.neglected.any():
        parts.append(f"{np.count_nonzero(frame.neglected)} neglected")
    return "   ".join([*parts, frame.status]).strip()


def glyph_size(frame: Frame) -> float:
    """A rover's drawn length, which shrinks as the world gets crowded."""
    return float(0.2 * (frame.size[0] * frame.size[1] / max(len(frame.rovers), 20)) ** 0.5)


def darts(frame: Frame) -> NDArray[Any]:
    """(n, 3, 2): a triangle per rover, pointing along its heading."""
    x, y, heading = frame.rovers.T[:, :, None]
    corners = x + 1j * y + glyph_size(frame) * DART * np.exp(1j * heading)
    return np.stack([corners.real, corners.imag], axis=-1)


def paths(frame: Frame) -> NDArray[Any]:
    """(n, k, 2): the trails since everyone last jumped, as rovers do between episodes."""
    strides = np.hypot(*np.diff(frame.trails, axis=0).T).mean(axis=0)
    jumps = np.flatnonzero((strides > 0.15 * max(frame.size)) & bool(frame.poi_labels))
    return frame.trails[max(jumps, default=-1) + 1 :].swapaxes(0, 1)


def labels(frame: Frame) -> list[tuple[str, float, float]]:
    """Each text, and where it goes."""
    lift = 0.75 * glyph_size(frame)
    pairs = [
        *zip(frame.poi_labels, frame.pois, strict=False),
        *zip(frame.rover_labels, frame.rovers, strict=False),
    ]
    return [(text, float(place[0]), float(place[1] + lift)) for text, place in pairs]


def nearest_poi(frame: Frame, place: tuple[float, float]) -> int:
    distances = np.hypot(*(frame.pois[:, :2] - place).T)
    return int(np.where(frame.pois[:, 2] > 0, distances, np.inf).argmin())


def sight_lines(frame: Frame) -> NDArray[Any]:
    """(k, 2, 2): from each observed POI to the rover that scores it."""
    seen = frame.pois[frame.pois[:, 3] >= 0]
    return np.stack([seen[:, :2], frame.rovers[seen[:, 3].astype(int), :2]], axis=1)


def curve_of(team_scores: NDArray[Any], scenario: Scenario) -> NDArray[Any]:
    """A long run's windows are averaged in groups."""
    count = len(team_scores)
    firsts = np.arange(0, count, max(1, -(-count // MOST_CURVE_POINTS)))
    lasts = np.append(firsts[1:], count)[: len(firsts)]
    return np.column_stack(
        [
            np.minimum(lasts * scenario.window, scenario.steps),
            np.add.reduceat(team_scores, firsts) / (lasts - firsts),
        ]
    )


def marks_of(
    scenario: Scenario, events: Sequence[faults.Event], step: int
) -> list[tuple[int, str]]:
    marks = {(scenario.fault_step, kind) for kind in scenario.faults}
    marks |= {(e.step, "healthy" if e.clear else MARKED.get(e.kind, e.kind)) for e in events}
    marks = {mark for mark in marks if mark[1] in STATES}
    return sorted(mark for mark in marks if mark[0] <= step)[-MOST_MARKS:]


def neglected(scenario: Scenario, gaps: NDArray[Any]) -> NDArray[Any]:
    """`gaps` are steps."""
    return gaps * scenario.seconds_per_step > scenario.neglected_after


def _steps_in_episode(scenario: Scenario, step: int) -> int:
    """A trail does not follow a rover back to its start."""
    return step % scenario.window if scenario.task == "episodic" else step


class FrameMaker:
    """Makes frames of a world while it runs."""

    def __init__(self, scenario: Scenario, world: Any, coverage: Any = None) -> None:
        self._scenario, self._world, self._coverage = scenario, world, coverage
        self._trails: deque[NDArray[Any]] = deque(maxlen=TRAIL_STEPS)
        self.note_step()

    def note_step(self) -> None:
        self._trails.append(np.array([self._world.rovers.x, self._world.rovers.y]))

    def frame(
        self, step: int, status: str, team_scores: NDArray[Any], events: Sequence[faults.Event]
    ) -> Frame:
        scenario, scores, (rovers, pois) = self._scenario, self._world.scores, self._world.tables()
        pois = pois[: max(scenario.pois, len(np.trim_zeros(pois[:, 2], "b")))]
        observers = np.where(scores.observed > 0, scores.observer, -1)[: len(pois)]
        gaps = self._coverage.gaps(pois) if self._coverage else np.zeros(len(pois))
        trails = list(self._trails)[-1 - _steps_in_episode(scenario, step) :]
        return Frame(
            step=step,
            steps=scenario.steps,
            status=status,
            size=scenario.size,
            rovers=rovers,
            faults=self._world.faults[: len(rovers)],
            trails=np.swapaxes(trails, 1, 2)[:, : len(rovers)],
            pois=np.column_stack([pois / [1, 1, scenario.poi_value_max], observers]),
            neglected=neglected(scenario, gaps),
            curve=curve_of(team_scores, scenario),
            bound=scenario.bound_after(event for event in events if event.step <= step),
            marks=marks_of(scenario, events, step),
            walls=floor_plan(scenario),
        )


def frame_of(result: Result, index: int, trail_steps: int = TRAIL_STEPS) -> Frame:
    """The moment of a stored run that its trace has at `index`."""
    scenario, trace = result.scenario, result.trace
    step = (index + 1) * trace.stride
    trail_steps = min(trail_steps, _steps_in_episode(scenario, step - 1))
    return Frame(
        step=step,
        steps=len(trace.rovers) * trace.stride,
        status="",
        size=scenario.size,
        rovers=trace.rovers[index],
        faults=trace.faults[index],
        trails=trace.rovers[max(0, index - trail_steps // trace.stride) : index + 1, :, :2],
        pois=trace.pois[index] / [1, 1, scenario.poi_value_max, 1],
        neglected=neglected(scenario, trace.gaps[index]),
        curve=curve_of(result.G[0, : scenario.windows_by(step)], scenario),
        bound=scenario.bound_after(event for event in scenario.events if event.step < step),
        marks=marks_of(scenario, scenario.events, step),
        walls=floor_plan(scenario),
        poi_labels=ascii_uppercase[: scenario.pois * scenario.task_entry.episodes],
    )
