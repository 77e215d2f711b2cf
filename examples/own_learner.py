"""rovers run learner:=examples/own_learner.py:HillClimber"""

import numpy as np


class HillClimber:
    """A linear controller that keeps a mutation if its window beats the one before."""

    def __init__(self, scenario, random):
        self.window, self.random = scenario.window, random
        self.weights = random.normal(size=2)  # for POIs and for rovers; saved with the run
        self.mutation = np.zeros(2)
        self.earned, self.to_beat = [], 0.0

    def act(self, sensors):
        front, left, back, right = (self.weights + self.mutation) @ np.sqrt(sensors).reshape(2, 4)
        return 0.5 + 0.5 * np.tanh([5 * (front - back), 5 * (left - right)])

    def learn(self, evaluation):
        self.earned.append(evaluation)
        if len(self.earned) == self.window:
            if sum(self.earned) >= self.to_beat:
                self.weights += self.mutation
            self.earned, self.to_beat = [], sum(self.earned)
            self.mutation = self.random.normal(0, 0.5, 2)
