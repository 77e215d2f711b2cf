import copy
import multiprocessing
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from rover_coordination.errors import InputError

pytest.importorskip("pettingzoo")
from rover_coordination.env import parallel_env, vector_env, worlds

SMALL = {"rovers": 3, "pois": 4, "window": 2, "steps": 6}
AILING = SMALL | {"faults": "dead,sensor", "fault_step": 1, "fault_rate": 0.3, "repair_rate": 0.3}
FORWARD = {f"rover_{number}": (1, 0.5) for number in range(3)}


@pytest.mark.parametrize("own", [{}, {"evaluation": lambda rovers, pois, values: rovers[:, 1]}])
def test_each_world_plays_as_the_parallel_environment_does(monkeypatch, own):
    monkeypatch.setattr(worlds, "PAIRS_PER_THREAD", 1)
    many, singles = (
        vector_env(3, threads=2, **AILING, **own),
        [parallel_env(**AILING, **own) for _ in range(3)],
    )
    observations, _ = many.reset(seed=7)
    expected = [env.reset(seed=7 + n)[0] for n, env in enumerate(singles)]
    many.action_space.seed(0)
    for step in range(1, 16):
        assert observations in many.observation_space and many.state() in many.state_space
        np.testing.assert_array_equal(observations, [list(each.values()) for each in expected])
        np.testing.assert_array_equal(many.state(), [env.state() for env in singles])
        actions = many.action_space.sample()
        observations, rewards, terminated, truncated, info = many.step(actions)
        assert not terminated.any() and (truncated == (step % 7 == 6)).all()
        if step % 7 == 0:
            expected = [env.reset()[0] for env in singles]
            assert not rewards.any()
            continue
        moves = (dict(zip(FORWARD, row, strict=True)) for row in actions)
        expected, earned, _, _, infos = zip(
            *map(type(singles[0]).step, singles, moves), strict=True
        )
        assert rewards.tolist() == [list(each.values()) for each in earned]
        assert info["G"].tolist() == [each["rover_0"]["G"] for each in infos]


def test_unseeded_copies_play_different_episodes_and_seeded_ones_the_same():
    for settings, distinct in (({}, 3), ({"seed": 4}, 1)):
        copies = [pickle.loads(pickle.dumps(parallel_env(**SMALL, **settings))) for _ in range(3)]
        assert len({(env.reset(), env.state().tobytes())[1] for env in copies}) == distinct


def _finish(env):
    return [env.step(FORWARD)[1] for _ in range(3)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_copy_goes_on_alike_in_a_forked_process():
    env = parallel_env(render_mode="rgb_array", **AILING)
    env.reset(seed=2)
    _finish(env)
    twin = copy.deepcopy(env)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_finish, [env]).get(60) == _finish(twin) == _finish(env)


def test_what_needs_an_episode_says_so():
    one, many = parallel_env(render_mode="rgb_array"), vector_env(2, **SMALL)
    for call in (one.state, one.render, many.state, lambda: many.step(None)):
        with pytest.raises(InputError, match="call reset"):
            call()
    many.reset()
    with pytest.raises(InputError, match=r"shape of \(2, 3, 2\)"):
        many.step(np.zeros((3, 2)))
    with pytest.raises(InputError, match="one for each of the 2 worlds"):
        many.reset(seed=[1, 2, 3])
    with pytest.raises(InputError, match="num_envs must be"):
        vector_env(0)


EPISODIC = """
import numpy as np
from rover_coordination import run
from rover_coordination.env import vector_env

world = dict(task="episodic", rovers=2, pois=2, window=3, steps=6, redraw="pois", evaluation="G")
env = vector_env(2, **world)
env.reset(seed=1)
steps = [env.step(np.zeros((2, 2, 2))) for _ in range(7)]
assert [step[3].all() for step in steps] == [0, 0, 1, 0, 0, 0, 1]
returns = np.add.reduceat([step[1][1, 0] for step in steps], [0, 4])
np.testing.assert_allclose(returns, run(learner="still", seed=2, **world).G[0], 1e-5)
assert run(learner="ccea", population=2, **world).G.all()
"""


def test_an_episodic_environment_ends_with_each_window_also_uncompiled():
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", EPISODIC], env=uncompiled, check=True, timeout=120)
