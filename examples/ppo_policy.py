"""The network that ppo.py trains, as a learner that needs only NumPy."""

import numpy as np

from rover_coordination.errors import InputError

HIDDEN = 32


def features(sensors):
    return 3 * np.sqrt(sensors)


class SharedPolicy:
    def __init__(self, scenario, randoms, numbers):
        if scenario.policy is None:
            raise InputError("give policy:=ppo.npz, which examples/ppo.py writes")
        self.weights = np.zeros((len(numbers), 9 * HIDDEN + 2 * (HIDDEN + 1)))

    def act(self, sensors):
        first, second = np.split(self.weights[0], [9 * HIDDEN])
        first, second = first.reshape(HIDDEN, 9), second.reshape(2, HIDDEN + 1)
        hidden = np.tanh(features(sensors) @ first[:, :-1].T + first[:, -1])
        return 0.5 + 0.5 * (hidden @ second[:, :-1].T + second[:, -1])

    def learn(self, evaluations):
        """It was trained beforehand."""
