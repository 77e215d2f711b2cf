"""Where things go around the arena in RViz. A place is x + iy, in metres in the map frame."""

import math
from collections.abc import Iterable

from rover_coordination.settings.places import Arena

LINES = 42  # of text, in the height of a square arena
LETTER = 0.45  # a letter's width, in lines
# In lines: the margins, and the bar that each swarm has above the arena.
LEFT, RIGHT, BELOW, BAR, BUTTON = 3, 11, 2.5, 2.4, 5.5


class Layout:
    """Swarms that share a floor have a `rank` each, and their bars lie above one another."""

    def __init__(self, floor: Arena, rank: int = 0) -> None:
        (width, height), self.floor = floor.size, floor
        self.line = line = max(height, width / 1.5) / LINES
        self.centre = complex(floor.left + width / 2, floor.bottom + height / 2)
        self.corner = complex(floor.left, floor.bottom)
        half_bar = max(width, LINES * line) / 2
        left, right = self.centre.real - half_bar, self.centre.real + half_bar
        level = floor.top + BAR * line * (rank + 0.6)
        self.buttons = [complex(left + (n + 0.5) * BUTTON * line, level) for n in range(2)]
        first, last = left + 2 * BUTTON * line, right + (RIGHT - 1) * line
        self.headline = complex((first + last) / 2, level), last - first  # its centre and width
        self.legend = complex(floor.right + 1.5 * line, floor.top - line)
        bottom = min(floor.bottom - BELOW * line, floor.top - LINES / 2 * line)
        top = floor.top + 2.3 * BAR * line
        self.view = Arena(left - LEFT * line, bottom, right + RIGHT * line, top)

    def ticks(self) -> tuple[list[float], list[float]]:
        """The x and the y of the grid's lines, which are a round number of metres apart."""
        least, floor = 4 * self.line, self.floor
        power = 10 ** math.floor(math.log10(least))
        step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)
        xs, ys = (
            [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
            for low, high in ((floor.left, floor.right), (floor.bottom, floor.top))
        )
        return xs, ys


def legible(labels: Iterable[tuple[str, complex]], height: float) -> list[bool]:
    """For each text and its centre: whether it is clear of those before it that are shown."""
    taken, shown = set[tuple[int, int]](), []
    for text, at in labels:
        lines = text.split("\n")
        half = complex(LETTER * max(map(len, lines)), 0.7 * len(lines))
        low, high = 2 * at / height - half, 2 * at / height + half  # in cells of half a line
        columns = range(round(low.real), round(high.real) + 1)
        cells = {(x, y) for x in columns for y in range(round(low.imag), round(high.imag) + 1)}
        shown.append(taken.isdisjoint(cells))
        taken |= cells if shown[-1] else set()
    return shown
