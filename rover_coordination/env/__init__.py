"""The rover problem for reinforcement learning, on the engine's own kernels."""

from typing import Any

from rover_coordination.env.parallel import RoverEnv
from rover_coordination.env.vector import RoverVectorEnv

__all__ = ["RoverEnv", "RoverVectorEnv", "parallel_env", "vector_env"]


def parallel_env(**settings: Any) -> RoverEnv:
    """Takes any setting of the world, the faults or the robots, `evaluation`, and `render_mode`."""
    return RoverEnv(**settings)


def vector_env(num_envs: int, **settings: Any) -> RoverVectorEnv:
    """Takes the same settings, and `threads`, but draws nothing."""
    return RoverVectorEnv(num_envs, **settings)
