"""A frame as RViz markers."""

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker

from rover_coordination.ros.nodes.shapes import CIRCLE, INK, WHITE, Pen
from rover_coordination.settings.scenario import Scenario
from rover_coordination.views import frame as figures
from rover_coordination.views.frame import ALARM_COLOUR, POI_COLOUR, STATES, Frame
from rover_coordination.views.layout import LETTER, Layout, legible

GRID_COLOUR, TICK_COLOUR = "#DDDDDD", "#777777"
SWARM_COLOURS = (INK, "#8C510A", "#5E3C99", "#01665E")  # by rank
LABEL = 0.9  # lines
type Groups = Iterator[tuple[str, list[Marker]]]


class Markers:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._shown = scenario, set[tuple[str, int]]()
        self._radii = np.array([each.robot.radius for each in scenario.team if each.robot])
        self.take_rank(0, 1)

    def take_rank(self, rank: int, swarms: int) -> None:
        """Among several swarms, each has an ink of its own, and its names begin with its namespace."""
        scenario = self._scenario
        self.layout = layout = Layout(scenario.floor, rank)
        self._ink, self._line = SWARM_COLOURS[rank % len(SWARM_COLOURS)], layout.line
        self._floor, self._under, self._body, self._over, self._sign, self._top = (
            Pen(level * layout.line / 10) for level in (-1, 1, 2, 3, 4, 5)
        )
        prefix = f"{scenario.namespace}/" * (swarms > 1)
        names = [each.namespace for each in scenario.team] or range(scenario.rovers)
        self.names = [f"{prefix}{name}" for name in names]
        self._fixed = [*self._arena(), *self._legend()]

    def waiting(self, notice: str) -> list[Marker]:
        """Before there is a world to show."""
        return self._numbered([*self._fixed, *self._bar(notice, self._ink)])

    def of(self, frame: Frame, notice: str = "") -> list[Marker]:
        """A notice takes the place of the status, and stands out."""
        alarm = frame.status.startswith("e-stopped")
        headline = figures.headline(frame._replace(status=notice) if notice else frame)
        bar = self._bar(headline, ALARM_COLOUR if alarm else self._ink if notice else "")
        groups = [
            *self._fixed,
            *bar,
            *self._pois(frame),
            *self._rovers(frame),
            *self._labels(frame),
        ]
        if alarm:
            groups.append(("alarm", [self._over.path(self._fence(), self._line / 2, ALARM_COLOUR)]))
        return self._numbered(groups)

    def _numbered(self, groups: list[tuple[str, list[Marker]]]) -> list[Marker]:
        """Whatever was once shown is deleted in every message without it, as RViz may miss any."""
        markers = {}
        for group, members in groups:
            for number, marker in enumerate(members):
                marker.ns, marker.id = group, number
                if marker.type not in (Marker.LINE_STRIP, Marker.LINE_LIST) or marker.points[1:]:
                    markers[group, number] = marker
        self._shown |= set(markers)
        gone = sorted(self._shown - set(markers))
        return [*markers.values(), *(Marker(ns=ns, id=n, action=Marker.DELETE) for ns, n in gone)]

    def places(self, table: Any) -> Any:
        """From an array whose last axis begins with x and y in world units."""
        x, y = self._scenario.to_metres(*np.moveaxis(table[..., :2].astype(float), -1, 0))
        return x + 1j * y

    def glyph(self, frame: Frame) -> float:
        """The width of a POI, and the length of a rover that has no size."""
        return figures.glyph_size(frame) * self._scenario.metres_per_unit

    def radii(self, frame: Frame) -> Any:
        if len(self._radii):
            return self._radii
        return np.full(len(frame.rovers), abs(figures.DART[0]) * self.glyph(frame))

    def _fence(self) -> Any:
        width, height = self.layout.floor.size
        return self.layout.corner + np.array([0, width, width + 1j * height, 1j * height, 0])

    def _arena(self) -> Groups:
        """The floor is what the Publish Point tool hits."""
        layout, line, (left, bottom, right, top) = self.layout, self._line, self.layout.floor
        yield "floor", [self._floor.box(layout.centre, complex(*layout.floor.size), WHITE, 0.02)]
        yield "arena", [self._under.path(self._fence(), line / 10, self._ink)]
        xs, ys = layout.ticks()
        ends = [(x + 1j * bottom, x + 1j * top) for x in xs]
        ends += [(left + 1j * y, right + 1j * y) for y in ys]
        ticks = [(x + 1j * (bottom - line), f"{x:.10g}") for x in xs]
        ticks += [(left - 1.5 * line + 1j * y, f"{y:.10g}") for y in ys]
        ticks.append((right + 2.5 * line + 1j * (bottom - line), "metres"))
        texts = [self._top.text(at, text, 0.8 * line, TICK_COLOUR) for at, text in ticks]
        yield "grid", [Pen(line / 20).lines(np.array(ends), line / 16, GRID_COLOUR), *texts]

    def _legend(self) -> Groups:
        line, pen, states = self._line, self._body, dict(reversed(STATES.items()))
        others = {"POI": POI_COLOUR, "neglected POI": ALARM_COLOUR, "line of sight": POI_COLOUR}
        places = self.layout.legend - 1.3j * line * np.arange(len(states) + len(others))
        poi, neglected, sight = places[len(states) :]
        keys = [
            pen.triangles(places[: len(states), None] + line * figures.DART, [*states.values()]),
            pen.disc(poi, 0.8 * line, POI_COLOUR, 0.6),
            pen.path(neglected + 0.45 * line * CIRCLE, line / 8, ALARM_COLOUR),
            pen.lines(sight + line * np.array([-0.5, 0.5]), line / 12, POI_COLOUR),
        ]
        for at, (name, colour) in zip(places, (states | others).items(), strict=True):
            middle = at + line * (1.2 + LETTER * LABEL * len(name) / 2)
            keys.append(self._top.text(middle, name, LABEL * line, colour))
        yield "legend", keys

    def _bar(self, text: str, filling: str) -> Groups:
        (at, width), line = self.layout.headline, self._line
        text = f"{self._scenario.namespace}   {text}".strip()
        height = min(1.15 * line, width / LETTER / len(text))
        yield "score", [self._top.text(at, text, height, WHITE if filling else self._ink)]
        yield "notice", [self._sign.box(at, complex(width, 1.9 * line), filling)] if filling else []

    def _pois(self, frame: Frame) -> Groups:
        glyph, places, pen = self.glyph(frame), self.places(frame.pois), self._under
        discs = zip(places.tolist(), (glyph * figures.poi_sizes(frame)).tolist(), strict=True)
        yield "pois", [pen.disc(at, width, POI_COLOUR, 0.6) for at, width in discs if width]
        rings = places[frame.neglected, None] + 0.7 * glyph * CIRCLE
        yield "neglected", [pen.path(ring, glyph / 8, ALARM_COLOUR) for ring in rings]
        sights = self.places(figures.sight_lines(frame))
        yield "observations", [pen.lines(sights, self._line / 12, POI_COLOUR)]

    def _rovers(self, frame: Frame) -> Groups:
        places, colours = self.places(frame.rovers), figures.colours(frame)
        ways = self.radii(frame) / abs(figures.DART[0]) * np.exp(1j * frame.rovers[:, 2])
        darts = places[:, None] + np.outer(ways, figures.DART)
        yield "rovers", [self._over.triangles(darts, colours)]
        bodies = zip(places.tolist(), self._radii.tolist(), colours, strict=False)
        yield "footprints", [self._body.disc(at, 2 * size, ink, 0.35) for at, size, ink in bodies]
        trails = zip(self.places(figures.paths(frame)), colours, strict=True)
        yield "trails", [self._under.path(path, self._line / 9, ink, 0.4) for path, ink in trails]

    def _labels(self, frame: Frame) -> Groups:
        """Where two would overlap, a rover in trouble beats another, and any rover beats a POI."""
        height, labels = LABEL * self._line, []
        rovers: Any = self.names, frame.faults.tolist(), frame.holds, frame.rover_labels
        below = self.places(frame.rovers) - 1j * self.radii(frame)
        for at, ink, name, flags, hold, role in zip_longest(below, figures.colours(frame), *rovers):
            why = re.split("[;:]", hold)[0] if hold else ""
            why = why or figures.describe_faults(flags) * bool(flags and len(self._radii))
            lines = [f"{name} {role or ''}".strip(), *textwrap.wrap(why, 28)]
            middle = at - 0.55j * height * len(lines)
            sound = not (hold or flags)
            labels.append((sound, "\n".join(lines), middle, self._ink if sound else ink))
        places = self.places(frame.pois) + 0.5j * (self.glyph(frame) + height)
        for number in np.flatnonzero(frame.pois[:, 2]).tolist():
            name = frame.poi_labels[number] if frame.poi_labels else str(number)
            labels.append((True, name, places[number], POI_COLOUR))
        labels.sort(key=lambda label: label[0])
        clear = legible([label[1:3] for label in labels], height)
        shown = [label for label, is_clear in zip(labels, clear, strict=True) if is_clear]
        yield "labels", [self._top.text(at, text, height, ink) for _, text, at, ink in shown]
