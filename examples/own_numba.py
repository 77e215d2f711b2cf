"""rovers run learner:=examples/own_numba.py:hill_climber evaluation:=examples/own_numba.py:closest"""

import math

import numpy as np
from numba import njit

WEIGHTS, MUTATION, EARNED, TO_BEAT = 0, 2, 4, 5  # places in a rover's state


@njit
def hill_climber(rover, scenario):
    """Like the learner of own_learner.py, with uniform mutations, and a softsign for its tanh."""
    state, sensors = rover.state, rover.sensors
    if rover.fresh:
        for kind in range(2):
            state[WEIGHTS + kind] = 4 * rover.random[kind] - 2
    if not math.isnan(rover.evaluation):
        state[EARNED] += rover.evaluation
        if rover.step % scenario.window == 0:
            for kind in range(2):
                if state[EARNED] >= state[TO_BEAT]:
                    state[WEIGHTS + kind] += state[MUTATION + kind]
                state[MUTATION + kind] = 2 * rover.random[kind] - 1
            state[EARNED], state[TO_BEAT] = 0, state[EARNED]
    ahead = left = 0.0
    for kind in range(2):
        weight, first = 5 * (state[WEIGHTS + kind] + state[MUTATION + kind]), 4 * kind
        ahead += weight * (math.sqrt(sensors[first]) - math.sqrt(sensors[first + 2]))
        left += weight * (math.sqrt(sensors[first + 1]) - math.sqrt(sensors[first + 3]))
    return 0.5 + 0.5 * ahead / (1 + abs(ahead)), 0.5 + 0.5 * left / (1 + abs(left))


hill_climber.state_size = 6


@njit
def closest(rovers, pois, values, scenario):
    """Each rover earns the whole worth of the POIs that it is closest to."""
    earned = np.zeros(len(rovers))
    for poi in range(len(pois)):
        least, winner = math.inf, 0
        for rover in range(len(rovers)):
            dx, dy = rovers[rover, 0] - pois[poi, 0], rovers[rover, 1] - pois[poi, 1]
            if dx * dx + dy * dy < least:
                least, winner = dx * dx + dy * dy, rover
        earned[winner] += values[poi] / max(least, scenario.min_distance**2)
    return earned
