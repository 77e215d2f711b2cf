"""What a base makes of its commands: it limits them, ramps up to them, and lets them expire."""

from collections.abc import Sequence

import numpy as np

from rover_coordination.settings.robots import Profile


class Firmware:
    """For a whole team. Speeds are ahead, to the left and round."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._top = np.array(
            [
                (p.max_speed, p.max_speed * (p.drive == "holonomic"), p.max_turn_rate)
                for p in profiles
            ]
        )
        self._bottom = -self._top
        self._bottom[:, 0] *= [p.reverse for p in profiles]
        self._ramp = np.array([[p.acceleration] * 2 + [p.turn_acceleration] for p in profiles])
        self._timeouts = np.array([p.command_timeout for p in profiles])
        self._commands, self._speeds = np.zeros((2, len(profiles), 3))
        self._ages = np.zeros(len(profiles))

    def take(self, robot: int, command: Sequence[float]) -> None:
        self._commands[robot], self._ages[robot] = command, 0.0

    def advance(self, seconds: float) -> np.ndarray:
        """The speeds that the motors are to reach in this time."""
        self._ages += seconds
        self._commands[self._ages > self._timeouts] = 0.0
        wanted = np.clip(np.nan_to_num(self._commands), self._bottom, self._top)
        most = self._ramp * seconds
        self._speeds = self._speeds + np.clip(wanted - self._speeds, -most, most)
        return self._speeds
