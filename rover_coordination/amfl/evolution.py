"""Neuroevolution of a top level, shared by A-MFL and its baselines."""

from typing import NamedTuple, Protocol

import numpy as np

from rover_coordination.amfl.batch import Arena
from rover_coordination.amfl.mission import HEALTHY, Disturbance

PLAY_OFF_LAYOUTS = 200


class Options(Protocol):
    """What the top level's outputs stand for."""

    def menus(self, random: np.random.Generator, episodes: int) -> np.ndarray:
        """For each episode, the behaviour behind each output."""

    def record(self, menus: np.ndarray, rewards: np.ndarray) -> None: ...


class Breeding(NamedTuple):
    networks: int = 50
    layouts: int = 10
    survivors: int = 10
    sigma: float = 0.1
    first_sigma: float = 0.3  # of the first generation's weights
    partial_credit: bool = False  # select on the number of types observed in order, in place of G

    @property
    def episodes(self) -> int:
        return self.networks * self.layouts


class Population:
    """The best networks survive, and the rest are replaced by their Gaussian mutants.

    `genomes` starts with the survivors, best first.
    """

    def __init__(
        self,
        arena: Arena,
        options: Options,
        breeding: Breeding,
        random: np.random.Generator,
        ancestor: np.ndarray | None = None,
    ) -> None:
        self._arena, self.options, self._breeding, self._random = arena, options, breeding, random
        self._layouts = self.episodes = 0
        self.played_off = False
        if ancestor is None:
            genes = arena.shape(options.menus(random, 1).shape[1]).genes
            self.genomes = random.normal(0, breeding.first_sigma, (breeding.networks, genes))
        else:
            self._breed(ancestor[None])

    @property
    def champion(self) -> np.ndarray:
        return self.genomes[0].astype(np.float32)

    def generation(self, disturbance: Disturbance = HEALTHY) -> None:
        scores = self._scores(self.genomes, self._breeding.layouts, disturbance)
        ranking = np.argsort(-scores, kind="stable")
        self._breed(self.genomes[ranking[: self._breeding.survivors]])

    def play_off(self) -> None:
        """Rank the survivors on many more layouts than a generation can afford."""
        survivors = self.genomes[: self._breeding.survivors]
        scores = self._scores(survivors, PLAY_OFF_LAYOUTS, HEALTHY)
        self._breed(survivors[np.argsort(-scores, kind="stable")])
        self.played_off = True

    def _scores(self, genomes: np.ndarray, layouts: int, disturbance: Disturbance) -> np.ndarray:
        menus = self.options.menus(self._random, len(genomes) * layouts)
        outcomes = self._arena.play(genomes, menus, self._layouts, disturbance)
        self.options.record(menus, outcomes.G)
        rewards = outcomes.progress if self._breeding.partial_credit else outcomes.G
        self._layouts += layouts
        self.episodes += len(menus)
        return rewards.reshape(len(genomes), layouts).mean(axis=1)

    def _breed(self, survivors: np.ndarray) -> None:
        count = self._breeding.networks - len(survivors)
        parents = survivors[np.arange(count) % len(survivors)]
        mutants = parents + self._random.normal(0, self._breeding.sigma, parents.shape)
        self.genomes = np.concatenate([survivors, mutants])
