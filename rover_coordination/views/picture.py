"""Draws a frame: the map, and the G curve with its faults."""

from itertools import chain, repeat
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from rover_coordination.errors import InputError
from rover_coordination.views import frame as shapes
from rover_coordination.views.frame import ALARM_COLOUR, POI_COLOUR, STATES, Frame

INCHES = (9.6, 4.8)
MAP_BOX, CHART_BOX = (0.02, 0.04, 0.46, 0.87), (0.57, 0.3, 0.4, 0.61)
DART = "\N{BLACK RIGHT-POINTING TRIANGLE}"


class Picture:
    """Only the `moving` artists change between frames, unless `show` returns True."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self._limits = figure, (0.0,) * 5
        self._map = arena = figure.add_axes(MAP_BOX, xticks=[], yticks=[], aspect=1)
        self._chart = chart = figure.add_axes(CHART_BOX, xlabel="step")
        chart.set_ylabel("G per window")
        chart.spines[["top", "right"]].set_visible(False)
        self._walls = arena.imshow([[0]], "Greys", vmin=0, vmax=1.6, origin="lower")
        self._trails = LineCollection([], linewidths=1.0, alpha=0.35)
        self._sights = LineCollection([], linewidths=0.8, colors=POI_COLOUR, linestyles=":")
        self._pois = arena.scatter([], [], color=POI_COLOUR, alpha=0.55, lw=0, clip_on=False)
        self._neglected = arena.scatter([], [], 200, "none", edgecolors=ALARM_COLOUR, clip_on=False)
        self._rovers = PolyCollection([], edgecolors="white", lw=0.5, zorder=3, clip_on=False)
        self._chosen = arena.scatter([], [], 420, "none", edgecolors="black", zorder=4)
        for collection in (self._trails, self._sights, self._rovers):
            arena.add_collection(collection, autolim=False)
        self._marks = chart.vlines([], 0, 1, linewidths=1.5, transform=chart.get_xaxis_transform())
        self._bound = chart.axhline(0, color="0.5", linestyle="--", linewidth=1)
        (self._curve,) = chart.plot([], [], color="black", linewidth=1.5)
        self._title = figure.text(0.02, 0.94, "waiting for a swarm", fontsize=12, parse_math=False)
        keys = [(colour, DART, name) for name, colour in STATES.items()]
        keys = [*keys[::-1], (POI_COLOUR, "\N{BLACK CIRCLE}", "POI")]
        keys += [(ALARM_COLOUR, "\N{WHITE CIRCLE}", "neglected"), ("0.4", "- -", "bound")]
        for number, (colour, symbol, name) in enumerate(keys):
            place = 0.52 + 0.13 * (number // 4), 0.135 - 0.038 * (number % 4)
            figure.text(*place, f"{symbol} {name}", color=colour, fontsize=8)
        self._labels: list[Any] = []
        self.moving: list[Any] = [self._trails, self._sights, self._pois, self._rovers]
        self.moving += [self._neglected, self._chosen, self._marks, self._curve, self._title]

    def show(self, frame: Frame, chosen: int | None = None) -> bool:
        colours = shapes.colours(frame)
        self._rovers.set(verts=shapes.darts(frame), facecolors=colours)
        self._trails.set(segments=shapes.paths(frame), color=colours)
        self._sights.set_segments(list(shapes.sight_lines(frame)))
        area = 150 * min(1.0, 30 / len(frame.pois))
        self._pois.set(offsets=frame.pois[:, :2], sizes=area * shapes.poi_sizes(frame) ** 2)
        self._neglected.set(offsets=frame.pois[frame.neglected, :2], sizes=[1.8 * area])
        self._chosen.set_offsets(frame.rovers[[] if chosen is None else [chosen], :2])
        self._write(shapes.labels(frame))
        self._curve.set_data(*frame.curve.T)
        self._marks.set_segments([[(step, 0), (step, 1)] for step, _ in frame.marks])
        self._marks.set_color([STATES[kind] for _, kind in frame.marks])
        ink = ALARM_COLOUR if frame.status.startswith("e-stopped") else "black"
        self._title.set(text=shapes.headline(frame), color=ink)
        highest = frame.curve[:, 1].max(initial=0) / frame.bound
        top = frame.bound * (np.ceil(highest * 4) / 4 if highest > 1.15 else 1.15)
        limits = *frame.size, frame.steps, top, float(frame.walls.sum())
        changed, self._limits = limits != self._limits, limits
        if changed:
            self._walls.set(
                data=frame.walls if frame.walls.size else [[0]], extent=(0, limits[0], 0, limits[1])
            )
            self._map.set(xlim=(0, limits[0]), ylim=(0, limits[1]))
            self._chart.set(xlim=(0, limits[2]), ylim=(0, limits[3]))
            self._bound.set_ydata([frame.bound] * 2)
        return changed

    def _write(self, texts: list[tuple[str, float, float]]) -> None:
        while len(self._labels) < len(texts):
            self._labels.append(self._map.text(0, 0, "", ha="center", parse_math=False))
            self._labels[-1].set_animated(self._title.get_animated())
            self.moving.append(self._labels[-1])
        padded = chain(texts, repeat(("", 0, 0)))
        for label, (text, x, y) in zip(self._labels, padded, strict=False):
            label.set(text=text, position=(x, y))


class Animated(Picture):
    """Repaints only what moves, on a canvas that draws with Agg."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self._canvas: Any = figure.canvas
        self._background = None
        for artist in self.moving:
            artist.set_animated(True)
        self._canvas.mpl_connect("draw_event", self._after_full_draw)

    def paint(self, frame: Frame, chosen: int | None = None) -> None:
        if self.show(frame, chosen) or self._background is None:
            self._canvas.draw()
        else:
            self._canvas.restore_region(self._background)
            self._draw_moving()
        self._canvas.blit(self.figure.bbox)

    def place_at(self, event: Any) -> tuple[float, float] | None:
        """Where on the map a mouse event is, in world units."""
        return (event.xdata, event.ydata) if event.inaxes is self._map else None

    def image(self) -> np.ndarray:
        """(height, width, 3), valid until the next `paint`."""
        return np.asarray(self._canvas.buffer_rgba())[..., :3]

    def _after_full_draw(self, _: Any) -> None:
        self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._draw_moving()

    def _draw_moving(self) -> None:
        for artist in self.moving:
            self.figure.draw_artist(artist)


def offscreen(width: int) -> Animated:
    figure = Figure(INCHES, (width + 0.01) / INCHES[0])
    FigureCanvasAgg(figure)
    return Animated(figure)


def window(title: str) -> Animated:
    import matplotlib.pyplot as plt

    figure = plt.figure(title, INCHES)
    if not figure.canvas.required_interactive_framework:
        raise InputError(
            "no window can open: that needs a display, and Tk or Qt (the `window` extra)"
        )
    picture = Animated(figure)
    plt.show(block=False)
    return picture
