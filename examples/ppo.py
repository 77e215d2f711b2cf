"""Trains one policy for all rovers with Stable-Baselines3's PPO, and saves it for the live swarm.

pip install stable-baselines3
python examples/ppo.py
rovers swarm learner:=examples/ppo_policy.py:SharedPolicy policy:=ppo.npz
"""

import numpy as np
import torch
from gymnasium.spaces import Box
from ppo_policy import HIDDEN, features
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from rover_coordination.env import vector_env

WORLDS, SAMPLES = 16, 3_000_000


class EachRover(VecEnv):
    """Stable-Baselines3 takes each rover for an environment, and wants it reset as it ends."""

    def __init__(self, worlds):
        self.worlds, self.actions = worlds, None
        count = worlds.num_envs * worlds.scenario.rovers
        super().__init__(count, Box(0, np.inf, (8,)), Box(-1, 1, (2,)))

    def reset(self):
        return features(self.worlds.reset()[0].reshape(-1, 8))

    def step_async(self, actions):
        self.actions = actions.reshape(self.worlds.action_space.shape)

    def step_wait(self):
        sensors, rewards, _, over, _ = self.worlds.step(self.actions)
        seen, infos = features(sensors.reshape(-1, 8)), [{}] * self.num_envs
        if over.any():
            infos = [{"terminal_observation": row, "TimeLimit.truncated": True} for row in seen]
            seen = self.reset()
        return seen, rewards.ravel(), over.ravel(), infos

    def get_attr(self, name, indices=None):
        return [getattr(self.worlds, name)] * self.num_envs

    def close(self):
        self.worlds.close()

    set_attr = env_method = env_is_wrapped = None  # which PPO does not call


if __name__ == "__main__":
    torch.set_num_threads(1)  # more do not help with so small a network
    rovers = EachRover(vector_env(WORLDS, steps=150, seed=0))
    model = PPO(
        "MlpPolicy",
        VecNormalize(rovers, norm_obs=False, gamma=0.9),
        learning_rate=2e-3,
        n_steps=75,
        batch_size=3000,
        n_epochs=4,
        gamma=0.9,
        policy_kwargs={"net_arch": [HIDDEN], "log_std_init": -0.5},
        seed=0,
        device="cpu",
        verbose=1,
    )
    model.learn(SAMPLES, log_interval=20)
    layers = model.policy.mlp_extractor.policy_net[0], model.policy.action_net
    rows = [torch.column_stack([layer.weight, layer.bias]).detach().ravel() for layer in layers]
    weights = torch.cat(rows).numpy()[None]
    np.savez("ppo.npz", format=2, learner="SharedPolicy", sensors="paper", weights=weights)
