"""What walls do to each pair of a rover and a POI: whether one sees the other, and the way there."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rover_coordination.settings.groups import LiveSettings
from rover_coordination.sim.observers import NOBODY, Scores, find_observers
from rover_coordination.sim.plan import Plan, put_on_floor
from rover_coordination.sim.points import OpenFloor, Points
from rover_coordination.sim.roadmap import Places
from rover_coordination.sim.sensing import Ranges
from rover_coordination.sim.survey import survey_all
from rover_coordination.simd import (
    WIDTH,
    Block,
    Floats,
    Ints,
    Lanes,
    blocks,
    floats,
    ints,
    kernel,
    padded,
    where,
)


class Claims(NamedTuple):
    """Stands in for `Walls`: a rover is as far from a POI as it feels, if that pulls it or it is idle."""

    pulls: Any
    lengths_sq: Floats
    idle: Ints

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        counts = (self.pulls[rover][poi] + self.idle[rover]) > 0
        return where(counts, self.lengths_sq[rover][poi], NOBODY)


class Walls(NamedTuple):
    """It has the methods of `OpenFloor`."""

    plan: Plan
    min_distance: float
    first: int  # the number of the first member of the group whose sensors read it
    rovers_at: Places  # in world units, as last surveyed
    pois_at: Places
    posts: Places  # per POI: where a rover sees it well, and is least in the way; NaN if nowhere
    beyond: Floats  # per POI: how far it is from there, in world units
    fields: Floats  # (hubs, POIs + 1): cells to each post, and last to a roomy place
    obstructed: Any  # (rovers, POIs): 0, HIDDEN or GIVEN_UP
    seen: Any  # likewise: 1 if there is a line of sight
    pulls: Any  # likewise: 1 if, besides, a step towards the POI would lose sight of no near one
    lengths_sq: Floats  # likewise, of the way as it is felt
    ways: Floats  # (2, POIs + 1, rovers): x and y, of that length and in the direction of its start
    idle: Ints  # per rover
    costs: Floats  # scratch, per POI: the shortest way by a hub,
    starts: Floats  # and (2, POIs + 1): the way to that hub, and then the way as it is felt
    blockers: Any  # per rover and POI, for `is_clear_again`
    field: Floats  # scratch, per hub

    @classmethod
    def create(cls, plan: Plan, min_distance: float, rovers: int, pois: int) -> Self:
        hubs, nowhere = len(plan.roadmap.hubs), complex(math.nan)
        fields = floats(hubs, pois + 1)
        obstructed, seen, pulls = np.zeros((3, rovers, padded(pois)), np.int32)
        fields[:, pois] = plan.roadmap.way_out
        places = (np.full(count, nowhere) for count in (rovers, pois, pois))
        rovers_at, pois_at, posts = places
        return cls(
            plan,
            float(min_distance),
            0,
            rovers_at,
            pois_at,
            posts,
            floats(pois + 1),
            fields,
            obstructed,
            seen,
            pulls,
            floats(rovers, pois),
            floats(2, pois + 1, rovers + WIDTH),
            ints(rovers),
            floats(pois + 1),
            floats(2, pois + 1),
            np.zeros((rovers, pois), np.complex64),
            floats(hubs),
        )

    def obstruct(self, table: Any) -> None:
        """Take what the robots' lidars have found, as (rovers, POIs)."""
        kept = self.obstructed[:, : table.shape[1]]
        self.rovers_at[(kept != table).any(axis=1)] = math.nan
        kept[:] = table

    @kernel
    def has_walls(self) -> bool:
        return True

    @kernel
    def survey(self, rovers: Points, pois: Points) -> None:
        survey_all(self, rovers.x, rovers.y, pois.x, pois.y, pois.value[: pois.size])

    @kernel
    def sees(self, rover: int, poi: int) -> bool:
        return bool(self.seen[rover, poi] > 0)

    @kernel
    def apart(self, distance_sq: Lanes, rover: int, poi: Block) -> Lanes:
        return where(self.seen[rover][poi] > 0, distance_sq, NOBODY)

    @kernel
    def way_to(self, dx: Lanes, dy: Lanes, poi: int, member: Block) -> tuple[Lanes, Lanes]:
        return self.ways[0][poi][self.first :][member], self.ways[1][poi][self.first :][member]

    @kernel
    def way_from_door(self, zero: Lanes, member: Block) -> tuple[Lanes, Lanes]:
        return self.way_to(zero, zero, len(self.posts), member)

    @kernel
    def as_felt(self, pois: Points) -> Points:
        return pois.behind(Claims(self.pulls, self.lengths_sq, self.idle))

    @kernel
    def claim(
        self,
        scores: Scores,
        claims: Scores,
        least: float,
        rovers: Points,
        pois: Points,
        ranges: Ranges,
    ) -> Scores:
        """A POI out of sight goes to the nearest rover that adds less than `least` where it is."""
        for rover in blocks(rovers.size):
            self.idle[rover] = where(scores.difference[rover] < least, 1, 0)
        find_observers(claims, rovers, self.as_felt(pois), ranges)
        return claims

    @kernel
    def settle(self, pois: Points) -> None:
        for poi in range(pois.size):
            if pois.value[poi] and complex(pois.x[poi], pois.y[poi]) != self.pois_at[poi]:
                put_on_floor(self.plan, pois, poi)


def create_walls(scenario: LiveSettings) -> Walls | OpenFloor:
    """Real robots may find walls that no map shows."""
    if not (scenario.map or (scenario.physical and scenario.backend != "sim")):
        return OpenFloor()
    near = scenario.close_range
    return Walls.create(Plan.create(scenario), near, scenario.rovers, scenario.poi_slots)
