"""python benchmarks/research.py PART [PATH]: what a researcher brings, against what it replaces.

PART is `evaluations`, `own`, `vector` (which needs SuperSuit), `aadi` or `oracle`. The last two take
the folder of your own build of github.com/reidchristopher/Rover-Domain: master for `aadi`, with its
package `code` renamed and its Cython compiled, and develop for `oracle`.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import timed

from rover_coordination import Scenario, run

EXAMPLES = Path(__file__).parents[1] / "examples"


def side_by_side(jobs, rounds=5):
    """Each job is a function and its amount of work. They take turns, and each one's best rate counts."""
    for job, _ in jobs.values():
        job()
    rates = [
        [work / timed(job, time.process_time) for job, work in jobs.values()] for _ in range(rounds)
    ]
    best = dict(zip(jobs, np.max(rates, axis=0), strict=True))
    for name, rate in best.items():
        print(
            f"  {name}: {rate:,.1f} per CPU-second, {rate / next(iter(best.values())):.2f} x the first"
        )


def trials(count, size, **settings):
    usual = {"learner": "paper", "rovers": size, "pois": size, "world_size": "auto", "threads": 1}
    scenario = Scenario(**usual | settings, trials=count)
    return partial(run, scenario), count * scenario.steps


def evaluations():
    cases = {name: {"evaluation": name} for name in ("D", "local", "D++")}
    cases["coupling 3"] = {"coupling": 3}
    cases["coupling 3, D++"] = {"coupling": 3, "evaluation": "D++"}
    cases["Burgers"] = {"robot": "turtlebot3_burger"}
    for size in (30, 11, 70):
        print(f"Steps with {size} rovers")
        side_by_side({name: trials(4, size, **case) for name, case in cases.items()})


def own():
    numba, plain = f"{EXAMPLES}/own_numba.py", f"{EXAMPLES}/own_evaluation.py:closest_takes_all"
    for size in (30, 11, 70):
        print(f"Steps with {size} rovers")
        each = trials(1, size, learner=f"{EXAMPLES}/own_learner.py:HillClimber")
        team = trials(2, size, learner=f"{EXAMPLES}/own_team_learner.py:HillClimbers")
        side_by_side({"a class per rover": each, "team arrays": team}, 3)
        jobs = {
            "paper": trials(4, size),
            "a Numba learner": trials(4, size, learner=f"{numba}:hill_climber"),
            "a Numba evaluation": trials(4, size, evaluation=f"{numba}:closest"),
            "a NumPy evaluation": trials(1, size, evaluation=plain),
        }
        side_by_side(jobs, 3)


def vector():
    import supersuit

    from rover_coordination.env import parallel_env, vector_env

    def steps(env, count, worlds, size):
        actions = np.random.default_rng(0).uniform(-1, 1, (worlds, size, 2)).astype(np.float32)
        actions = actions.reshape(-1, 2) if env.num_envs > worlds else actions
        env.reset(seed=0)
        return lambda: [env.step(actions) and None for _ in range(count)], count * worlds

    for worlds, size in ((256, 30), (100, 11), (40, 70)):
        print(f"Team-steps with {worlds} worlds of {size} rovers")
        world = {"rovers": size, "pois": size}
        one = supersuit.pettingzoo_env_to_vec_env_v1(parallel_env(**world))
        envs = {
            "SuperSuit": (supersuit.concat_vec_envs_v1(one, worlds), 5),
            "vector_env": (vector_env(worlds, **world), 100),
            "on one thread": (vector_env(worlds, threads=1, **world), 100),
            "episodes of 150 steps": (vector_env(worlds, steps=150, **world), 151),
        }
        jobs = {name: steps(*env, worlds, size) for name, env in envs.items()}
        side_by_side(jobs, 3)


def aadi(path):
    sys.path.insert(0, path)
    import specifics

    def theirs(reward, size):
        simulation = specifics.getSim()
        simulation.data |= {"Number of Episodes": 2, "Number of Agents": size}
        simulation.data["Reward Function"] = reward
        simulation.trialEndFuncCol.clear()  # which save files
        del simulation.testEndFuncCol[0]  # which prints
        return simulation.run, 2

    rewards = {"D": specifics.assignDifferenceReward, "D++": specifics.assignDppReward}
    for size in (30, 11, 70):
        for name, reward in rewards.items():
            print(f"Generations with {size} rovers and {name}")
            ours = partial(run, "aadi", rovers=size, evaluation=name, generations=50)
            side_by_side({"AADI": theirs(reward, size), "ours": (ours, 50)}, 2)


def oracle(path):
    """Without a discount, a POI is worth its value at its best step. With one, the sum is divided."""
    sys.path.insert(0, path)
    from episodes import played
    from rover_domain import RoverDomain

    random, worst, scored = np.random.default_rng(0), 0.0, 0
    for case in range(200):
        size, coupling, discounted = random.integers(6, 40), random.integers(1, 7), case % 2
        paths, pois = random.integers(0, 2**12, (21, size, 2)) / 2**7, random.uniform(0, 32, (8, 2))
        values, pois = np.arange(1.0, 9), pois.astype(np.float32).astype(float)
        domain = RoverDomain()
        domain.n_rovers, domain.n_pois, domain.n_steps, domain.n_req = size, 8, 20, coupling
        domain.poi_positions, domain.poi_values, domain.min_dist = pois, values, 1e-9
        domain.discounts_poi_eval, domain.interaction_dist = discounted, 6
        domain.reset()
        domain.rover_position_histories, domain.done = paths.copy(), True
        team = domain.calc_traj_global_eval()
        differences = [team - domain.calc_traj_cfact_global_eval(n) for n in range(size)]
        listed = np.column_stack([pois, values / (coupling if discounted else 1)])
        rules = {"coupling": coupling, "observation_range": 6, "min_distance": 0.002}
        found = played(paths, listed, falloff="square" if discounted else "none", **rules)
        worst = max(worst, abs(np.hstack(found) - [team, *differences]).max() / max(team, 1e-9))
        scored += any(differences)
    print(f"In 200 episodes, {scored} with a D, G and D differ by at most {worst:.1e} of G")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
