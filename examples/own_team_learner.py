"""rovers run learner:=examples/own_team_learner.py:HillClimbers"""

import numpy as np

# From front, left, back and right, for POIs and then for rovers, to ahead and left.
DIRECTIONS = 5.0 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]] * 2)


class HillClimbers:
    """The learner of own_learner.py, with a row of each array for each rover."""

    def __init__(self, scenario, randoms, numbers):
        self.window, self.randoms = scenario.window, randoms
        self.weights = np.array([random.normal(size=2) for random in randoms])
        self.mutation = np.zeros_like(self.weights)
        self.earned, self.to_beat, self.steps = np.zeros(len(numbers)), np.zeros(len(numbers)), 0

    def act(self, sensors):
        if self.steps % self.window == 0:
            self.gains = np.repeat(self.weights + self.mutation, 4, axis=1)
        return 0.5 + 0.5 * np.tanh(np.dot(self.gains * np.sqrt(sensors), DIRECTIONS))

    def learn(self, evaluations):
        self.earned += evaluations
        self.steps += 1
        if self.steps % self.window == 0:
            better = self.earned >= self.to_beat
            self.weights += self.mutation * better[:, None]
            self.earned, self.to_beat = np.zeros_like(self.earned), self.earned
            self.mutation = np.array([random.normal(0, 0.5, 2) for random in self.randoms])
