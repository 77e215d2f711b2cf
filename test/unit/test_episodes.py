from pathlib import Path

import episodes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rover_coordination import Scenario, run
from rover_coordination.errors import InputError
from rover_coordination.settings.episodic import FALLOFFS, SCORINGS
from rover_coordination.tasks.episodic import EpisodicTask

SMALL = {"learner": "ccea", "rovers": 3, "pois": 4, "world_size": 12, "window": 6, "population": 5}


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from(SCORINGS), st.sampled_from(FALLOFFS))
def test_each_evaluation_matches_brute_force(seed, scoring, falloff):
    random = np.random.default_rng(seed)
    size = int(random.choice([2, 3, 4, 6, 17], p=[0.2, 0.25, 0.25, 0.25, 0.05]))
    paths = random.integers(0, 2**12, (4, size, 2)) / 2**8
    pois = [
        {"x": x, "y": y, "value": 1 + x, "coupling": int(random.integers(min(size, 4))) + 1}
        | {"radius": random.uniform(3, 9)}
        for x, y in random.integers(0, 16, (3, 2)).tolist()
    ]
    suggestions = [np.flatnonzero(random.random(3) < 0.5).tolist() for _ in range(size)]
    rules = {"scoring": scoring, "falloff": falloff, "min_distance": 2}
    team, rovers = episodes.team_score(paths, pois, **rules), range(size)
    uncoupled = [poi | {"coupling": 1} for poi in pois]
    expected = {
        "G": [team] * size,
        "D": [episodes.difference(n, paths, pois, **rules) for n in rovers],
        "local": [episodes.team_score(paths[:, [n]], uncoupled, **rules) for n in rovers],
        "D++": [episodes.d_plus_plus(n, paths, pois, pois, **rules) for n in rovers],
        "CFL": [
            episodes.d_plus_plus(n, paths, pois, [pois[poi] for poi in suggestions[n]], **rules)
            for n in rovers
        ],
    }
    for name, evaluations in expected.items():
        found = episodes.played(paths, pois, evaluation=name, suggestions=suggestions, **rules)
        np.testing.assert_allclose(np.hstack(found), [team, *evaluations], 1e-5, 2e-5, err_msg=name)


def test_cfl_deals_the_rovers_out_to_the_most_valuable_pois():
    pois, rules = [[0, 0, 1], [20, 0, 9], [40, 0, 4]], {"coupling": 2, "observation_range": 3}
    tours = np.array([[[20 * ((step + rover) % 4), 0] for rover in range(4)] for step in range(4)])
    _, found = episodes.played(tours, pois, evaluation="CFL", falloff="none", **rules)
    assert found.tolist() == [9, 9, 4, 4]


@pytest.mark.parametrize(
    ("redraw", "new_rovers", "new_pois"),
    [("none", False, False), ("rovers", True, False), ("pois", False, True)],
)
def test_episodes_begin_alike_unless_redrawn(redraw, new_rovers, new_pois):
    task = EpisodicTask(Scenario(start_spread=4, scoring="first", redraw=redraw, **SMALL), 0, False)
    rovers, pois = task.world.tables()
    assert 0 < abs(rovers[:, :2] - 6).max() <= 2
    for _ in range(6):
        task.world.rovers.x[:] += 0.5
        task.end_step({})
        assert task.world.pois.value[:4].all() == (task.step == 6)  # used up, and then back
    changed = [(a != b).any() for a, b in zip((rovers, pois), task.world.tables(), strict=True)]
    assert changed == [new_rovers, new_pois]


def test_a_rover_that_is_cut_off_changes_no_score():
    cut_off = [{"step": 0, "kind": "communication", "rovers": [2]}]
    tasks = [
        EpisodicTask(Scenario(start="grid", events=e, **SMALL), 0, False) for e in ([], cut_off)
    ]
    for task in tasks * 6:
        task.begin_step()
        task.world.rovers.x[:] += 0.5
        task.end_step({})
    assert tasks[0].scores[0, 0] == tasks[1].scores[0, 0]


def test_a_resumed_episode_counts_nothing_twice():
    first, second = (EpisodicTask(Scenario(**SMALL), 0, False) for _ in range(2))
    first.end_step({})
    second.take_extras(first.extras())
    second.end_step({})
    assert second.world.scores.team[0] == 0 < first.world.scores.team[0]


def test_coevolution_learns_and_its_team_keeps_its_score():
    trained = run("cfl", generations=150, trials=2, out="team")
    assert (trained.final_G > trained.G[:, 0] + 5).all()
    assert trained.travel.max() <= 2**0.5 + 1e-5  # going back to the start is no travel
    assert run(policy="team", generations=2).G.tolist() == [[trained.G[0, -1]] * 2]
    np.testing.assert_array_equal(run("team", trials=1, generations=20).G[0], trained.G[0, :20])
    on_robots = Scenario(policy="team", robot="turtlebot3_burger")
    assert (on_robots.pois, on_robots.world_size, on_robots.evolves) == (5, 50, False)
    further = run(policy="team", learning=True, generations=20)
    assert (
        further.G[0, 0] == trained.G[0, -1] and (further.controllers != trained.controllers).any()
    )


def test_coevolution_takes_an_own_evaluation_of_paths_or_of_steps():
    def furthest_east(paths, pois, values):
        return paths[-1, :, 0]

    def west(rovers, pois, values):
        return -rovers[:, 0]

    for evaluation, side in ((furthest_east, 1), (west, -1)):
        trace = run(evaluation=evaluation, generations=40, **SMALL | {"population": 20}).trace
        assert (side * (trace.rovers[-55::6, :, 0].mean(axis=0) - 6) > 2).all()


def test_a_trained_team_gives_the_same_scores_live(launcher):
    run("merl", generations=30, observation_range=6, out="team")
    launcher.swarm(policy="team", generations=3).finish()
    assert run("live", out="again").G.any()
    assert Path("live/scores.csv").read_text() == Path("again/scores.csv").read_text()


def test_a_table_gives_each_poi_its_coupling_and_radius():
    Path("pois.csv").write_text("Radius [m];x;y;coupling\n2,5;1;2;\n;3;4;3\n;5;6\n")
    scenario = Scenario(task="episodic", pois="pois.csv", coupling=2, observation_range=7)
    assert scenario.poi_rules == [(2, 2.5), (3, 7), (2, 7)]
    assert Scenario(**scenario.as_plain("World")).poi_rules == scenario.poi_rules


def test_only_whole_episodes_are_played():
    assert Scenario(scenario="aadi", steps=250).steps == 200
    assert Scenario(scenario="aadi", generations=3, window=10).steps == 30
    assert Scenario(scenario="aadi", generations=3).replace(steps=100).steps == 100


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"scoring": "sum"}, "scoring is for task:=episodic"),
        ({"evaluation": "CFL"}, "CFL is for task:=episodic"),
        ({"task": "observation", "learner": "ccea"}, "learns only in task:=episodic"),
        ({"scenario": "aadi", "steps": 100, "generations": 5}, "either steps or generations"),
        ({"scenario": "aadi", "redraw": "pois"}, "needs random POIs"),
        ({"scenario": "cfl", "suggestions": [[0], [1]]}, "each of the 4 rovers"),
        ({"scenario": "cfl", "suggestions": "[[0], [1], [5], []]"}, "from 0 to 4"),
        ({"scenario": "cfl", "faults": "communication"}, "no communication fault"),
        ({"scenario": "cfl", "population": 1}, "at least 2"),
        ({"scenario": "cfl", "rovers": 100_000}, "numbers in memory"),
        ({"task": "episodic", "map": "office"}, "takes no map"),
        ({"learner": "ccea", "robot": "turtlebot3_burger"}, "trains ideal rovers"),
    ],
)
def test_what_makes_no_sense_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        Scenario(**given)
