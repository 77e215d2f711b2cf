"""How well each POI has been covered. It counts as observed while it gives its full worth."""

from typing import NamedTuple, Self

import numpy as np

from rover_coordination.settings.groups import RobotSettings, WorldSettings
from rover_coordination.sim.world import World
from rover_coordination.simd import Doubles, Floats, Ints, kernel

FIELDS = 8  # of a POI's row. The last four count steps.
NUMBER, X, Y, VALUE, LIFE, OBSERVED, GAP, LONGEST_GAP = range(FIELDS)
MOST_GONE = 100_000
FULL = 1 - 1e-6  # allows for rounding


class Coverage(NamedTuple):
    present: Doubles  # a row per POI, by number
    gone: Doubles  # rows for those that have been replaced or removed,
    used: Ints  # and how many of those there are, in an array of one

    @classmethod
    def create(cls, scenario: WorldSettings, wanted: bool) -> Self:
        sizes = (scenario.poi_slots, MOST_GONE) if wanted else (0, 0)
        present, gone = (np.zeros((size, FIELDS)) for size in sizes)
        return cls(present, gone, np.zeros(1, np.int32))

    def table(self, scenario: RobotSettings) -> Doubles:
        """The rows of coverage.csv: every POI so far, by number and then by age."""
        rows = np.concatenate([self.gone[: self.used[0]], self.present])
        rows = rows[rows[:, LIFE] > 0]
        columns = rows[np.argsort(rows[:, NUMBER], kind="stable")].T
        place = scenario.to_metres(columns[X], columns[Y])
        share, gap = columns[OBSERVED] / columns[LIFE], columns[LONGEST_GAP]
        return np.column_stack(
            [columns[NUMBER], *place, columns[VALUE], share, gap * scenario.seconds_per_step]
        )

    def gaps(self, pois: Floats) -> Doubles:
        """For rows of x, y and value, by number: the steps since each was observed, or appeared."""
        rows = self.present[: len(pois)]
        return np.asarray(rows[:, GAP] * (rows[:, X : VALUE + 1] == pois).all(axis=1))


@kernel
def tally_coverage(world: World, coverage: Coverage) -> None:
    """A POI that is not where it was is a new one, whatever has moved it."""
    pois, present = world.pois, coverage.present
    for poi in range(len(present)):
        x, y, value = pois.x[poi], pois.y[poi], pois.value[poi]
        if present[poi, X] != x or present[poi, Y] != y or present[poi, VALUE] != value:
            retire(coverage, poi)
            present[poi, NUMBER], present[poi, VALUE] = poi, value
            present[poi, X], present[poi, Y] = x, y
        if value:
            observed = world.scores.observed[poi] * world.scoring.near >= FULL * value
            present[poi, LIFE] += 1
            present[poi, OBSERVED] += observed
            present[poi, GAP] = 0.0 if observed else present[poi, GAP] + 1
            present[poi, LONGEST_GAP] = max(present[poi, LONGEST_GAP], present[poi, GAP])


@kernel
def retire(coverage: Coverage, poi: int) -> None:
    row = coverage.used[0]
    kept = coverage.present[poi, VALUE] > 0 and row < len(coverage.gone)
    coverage.used[0] += kept
    for column in range(FIELDS):
        if kept:
            coverage.gone[row, column] = coverage.present[poi, column]
        coverage.present[poi, column] = 0.0
