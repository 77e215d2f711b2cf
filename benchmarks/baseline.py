"""The 2006 experiment with D in plain vectorised NumPy: what every offline speed is divided by."""

import sys
import time

import numpy as np

WINDOW = 15


class Plain:
    def __init__(self, count, seed):
        self.count = count
        self.random = np.random.default_rng(seed)
        self.side = 75 * (count / 30) ** 0.5
        self.x, self.y = np.full((2, count), self.side / 2)
        self.heading = self.random.uniform(-np.pi, np.pi, count)
        self.pois = self.new_pois(count)
        self.members = 0.5 * self.random.standard_cauchy((count, 10, 112))
        self.fitness, self.everyone = np.full((count, 10), -np.inf), np.arange(count)

    def new_pois(self, count):
        return self.random.uniform([[0], [0], [3]], [[self.side], [self.side], [5]], (3, count))

    def sensors(self, x, y, value):
        dx, dy = x - self.x[:, None], y - self.y[:, None]
        squared = dx * dx + dy * dy
        quarters = (np.arctan2(dy, dx) - self.heading[:, None]) / (np.pi / 2)
        nearest = np.rint(quarters)
        signal = value / np.maximum(squared, 25) * (1 - 2 * abs(quarters - nearest)) * (squared > 0)
        bins = 4 * self.everyone[:, None] + (nearest.astype(int) & 3)
        return np.bincount(bins.ravel(), signal.ravel(), 4 * self.count).reshape(-1, 4)

    def step(self, into_hidden, hidden_bias, into_output, output_bias):
        inputs = np.concatenate(
            [self.sensors(*self.pois), self.sensors(self.x, self.y, 1.0)], axis=1
        )
        hidden = 0.5 + 0.5 * np.tanh(
            0.5 * (np.einsum("rhi,ri->rh", into_hidden, inputs) + hidden_bias)
        )
        ahead, left = (
            3 * np.tanh(0.5 * (np.einsum("roh,rh->ro", into_output, hidden) + output_bias)).T
        )
        move = (ahead + 1j * left) * np.exp(1j * self.heading)
        self.x, self.y = np.clip([self.x + move.real, self.y + move.imag], 0, self.side)
        self.heading, (x, y, value) = np.angle(move), self.pois
        delta = np.maximum((x[:, None] - self.x) ** 2 + (y[:, None] - self.y) ** 2, 25)
        observer = delta.argmin(axis=1)
        observed = value / delta[self.everyone, observer]
        delta[self.everyone, observer] = np.inf
        return observed.sum(), np.bincount(
            observer, observed - value / delta.min(axis=1), self.count
        )

    def window(self):
        random, count, everyone = self.random, self.count, self.everyone
        parent = np.where(
            random.random(count) < 0.1, random.integers(10, size=count), self.fitness.argmax(1)
        )
        child = self.members[everyone, parent] + 0.3 * random.standard_cauchy((count, 112))
        layers = (
            child[:, :80].reshape(-1, 10, 8),
            child[:, 80:90],
            child[:, 90:110].reshape(-1, 2, 10),
            child[:, 110:],
        )
        team, earned = map(sum, zip(*(self.step(*layers) for _ in range(WINDOW)), strict=True))
        worst = self.fitness.argmin(1)
        kept = np.flatnonzero(earned >= self.fitness[everyone, worst])
        self.members[kept, worst[kept]], self.fitness[kept, worst[kept]] = child[kept], earned[kept]
        gone = random.random(count) < 0.025
        self.pois[:, gone] = self.new_pois(gone.sum())
        return team


def steps_per_cpu_second(count, seconds=2.0):
    plain, windows, start = Plain(count, 0), 0, time.process_time()
    while time.process_time() - start < seconds:
        plain.window()
        windows += 1
    return windows * WINDOW / (time.process_time() - start)


if __name__ == "__main__":
    print(steps_per_cpu_second(int(sys.argv[1])))
