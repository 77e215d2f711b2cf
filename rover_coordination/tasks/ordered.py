"""Yates, Aydeniz & Tumer 2021: episode after episode, observe typed POIs in a hidden order."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from rover_coordination import amfl
from rover_coordination.agents.agent import Briefing
from rover_coordination.errors import InputError
from rover_coordination.faults import STUCK, Event
from rover_coordination.results.files import write_table
from rover_coordination.settings.ordered import TEAM_FILE
from rover_coordination.settings.scenario import Scenario
from rover_coordination.tasks.task import Task

RECENT = 10  # the G of a window is the share of so many last episodes that were won
COLUMNS = ("episode", "step", "G", "stuck_rovers", "sticky", "one_sided", "simulated_episodes")
DISTURBANCES = ("sticky", "one_sided")


@lru_cache(maxsize=1)
def _trained(mission: amfl.Mission, seed: int) -> amfl.Team:
    print("No policy was given, so a team is trained first.", file=sys.stderr)
    return amfl.train(mission, seed)


def _team(s: Scenario) -> amfl.Team:
    if s.policy is None:
        return _trained(amfl.Mission(amfl.mission.TYPES[: s.pois], s.rovers, s.world_size), s.seed)
    team = amfl.load_team(s.policy)
    pois, size = len(team.mission.order), team.mission.world_size
    if not np.allclose((s.pois, s.world_size), (pois, size)):
        raise InputError(f"the team in {s.policy} needs pois:={pois} world_size:={size}")
    return team


class OrderedTask(Task):
    def __init__(
        self, scenario: Scenario, trial: int, traced: bool, resumed: Path | None = None
    ) -> None:
        super().__init__(scenario, trial, traced)
        self._rows: list[Sequence[object]] = []
        self._disturbed = {"sticky": "", "one_sided": "", "side": "north"}
        if resumed and (resumed / TEAM_FILE).exists():
            team = amfl.load_team(resumed)
            self._rows = list(csv.reader((resumed / "episodes.csv").read_text().splitlines()[1:]))
            for row in self._rows[-1:]:  # for a checkpoint that does not say
                self._disturbed |= {"sticky": str(row[4]), "one_sided": str(row[5])}
        else:
            team = _team(scenario)
        trained, self._seed = team.mission, self.world.key[0] if trial else scenario.seed
        self._rules = amfl.Mission(
            trained.order, scenario.rovers, trained.world_size, trained.steps
        )
        self.deployment = amfl.Deployment(team, self._seed)
        if scenario.adapt:
            self.deployment = amfl.Adaptation(team, self._seed, executor=ThreadPoolExecutor(1))
            self.deployment.is_ready = self._search_is_ready
        self.pools, self._searching_at, self._repairs_told = [0] * scenario.rovers, -1, 0
        self._packed = 0, amfl.pack_team(team)
        self._begin_episode()

    def _begin_episode(self) -> None:
        """Robots stay where they are, and only the POIs are drawn again."""
        rovers, pois, size = self.world.rovers, self.world.pois, self.scenario.rovers
        staying = self.world.tables()[0][:, :2] if self.scenario.physical else None
        disturbance = self._rules.disturbance(**self._disturbed)
        self.episode = amfl.Episode(self._rules, self._seed, len(self._rows), staying, disturbance)
        self.choice = self.deployment.choose()
        pois.x[: pois.size], pois.y[: pois.size] = self.episode.pois.T
        if staying is None:
            rovers.x[:size], rovers.y[:size], rovers.heading[:size] = self.episode.start.T
            self.note_places()
        self.world.faults[:] &= ~STUCK

    def _search_is_ready(self, search: Future[Any]) -> bool:
        """A live run does not wait for new behaviours. It records that, so that a replay will not."""
        if self.live and not search.done():
            self.happen(Event(self.step, "searching", ()))
        return self._searching_at != self.step

    def end_step(self, choices: dict[int, int]) -> None:
        episode, window = self.episode, self.step // self.scenario.window
        for rover, pool in choices.items():
            if 0 <= pool < len(self.choice) and not episode.stuck[rover]:
                self.pools[rover] = pool
        with self.scoring():
            self.score_function(self.world, self.evaluation, self.record, self.step)
            episode.advance(self.world.tables()[0][:, :2])
            self.world.faults[np.flatnonzero(episode.stuck)] |= STUCK
            if episode.done:
                self.deployment.record(episode.outcome(self.pools))
                about = len(self._rows), self.step + 1, episode.G, int(episode.stuck.sum())
                disturbed = map(self._disturbed.get, DISTURBANCES)
                self._rows.append((*about, *disturbed, self.deployment.simulated_episodes))
                self._begin_episode()
        wins = [str(row[2]) == "1" for row in self._rows[-RECENT:]]
        self.record.windows[window, :3] = sum(wins) / max(len(wins), 1), np.nan, np.nan
        self.record.differences[:] = 0

    def apply(self, event: Event) -> None:
        first, _, rest = event.detail.partition(" ")
        if event.kind in DISTURBANCES:
            wanted = self._disturbed | {event.kind: "" if event.clear else first.upper() or "A"}
            wanted |= {"side": rest or "north"} if event.kind == "one_sided" else {}
            self.episode.disturbance, self._disturbed = self._rules.disturbance(**wanted), wanted
        elif event.kind == "inject":
            pool, *packed = json.loads(event.detail)
            self.deployment.inject(pool, amfl.unpack_behaviours(*packed))
        elif event.kind == "searching":
            self._searching_at = self.step
        else:
            super().apply(event)

    def requested(self, fault: Any) -> list[Event]:
        kind = fault.kind.strip().lower().replace("-", "_")
        if kind in DISTURBANCES:
            self.check_room()
            detail = f"{fault.poi_type.strip() or 'A'} {fault.side}".strip()
            return [Event(self.step, kind, (), fault.clear, detail)]
        everything = fault.clear and kind in ("", "all") and not (fault.rovers or fault.fraction)
        mended = [kind for kind in DISTURBANCES if everything and self._disturbed[kind]]
        return [Event(self.step, kind, (), True) for kind in mended] + super().requested(fault)

    def inject(self, pool: str, path: str) -> str:
        """The event holds the behaviours themselves, since their folder may change."""
        self.check_room()
        behaviours = amfl.load_behaviours(Path(path).expanduser())
        description, weights = amfl.pack_behaviours(behaviours)
        self.happen(
            Event(self.step, "inject", (), False, json.dumps([pool, description, weights.tolist()]))
        )
        return f"{len(behaviours)} behaviours joined pool {pool}"

    def briefing(self) -> Briefing:
        team = self.deployment.team
        version = sum(len(pool.behaviours) for pool in team.pools)  # they are only ever added
        if version != self._packed[0]:
            self._packed = version, amfl.pack_team(team)
        seen = self.episode.seen.astype(int).tolist()
        return Briefing(len(self._rows), version, seen, list(self.choice), self._packed[1])

    def news(self) -> list[str]:
        repairs = getattr(self.deployment, "repairs", [])[self._repairs_told :]
        self._repairs_told += len(repairs)
        return list(map(str, repairs))

    def captions(self) -> tuple[str, list[str], list[str], list[str]]:
        progress = [f"episode {len(self._rows)}: {self.episode.progress} of {self._rules.order}"]
        progress += [
            f"{kind} {self._disturbed[kind]}" for kind in DISTURBANCES if self._disturbed[kind]
        ]
        marks, pools = (
            zip(self._rules.types, self.episode.seen, strict=True),
            self.deployment.team.pools,
        )
        return (
            "   ".join(progress),
            [letter + " \N{CHECK MARK}" * int(seen) for letter, seen in marks],
            [pools[pool].name for pool in self.pools],
            [pools[pool].behaviours[self.choice[pool]].fitness for pool in self.pools],
        )

    def extras(self) -> dict[str, Any]:
        return {"disturbed": self._disturbed, "episodes": self._rows}

    def take_extras(self, extras: dict[str, Any]) -> None:
        """The episode that was under way begins again, from where the robots are."""
        self._disturbed = extras.get("disturbed", self._disturbed)
        self._rows = extras.get("episodes", self._rows)
        self._begin_episode()

    def saver(self) -> Callable[[Path], None]:
        team, rows, save_common = self.deployment.team, list(self._rows), super().saver()

        def save(folder: Path) -> None:
            save_common(folder)
            write_table(folder / "episodes.csv", COLUMNS, rows)
            amfl.save_team(team, folder)

        return save
