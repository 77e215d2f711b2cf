"""Users' learners and evaluations as team arrays, functions and plain Python objects."""

from pathlib import Path

import numpy as np
import pytest

from rover_coordination import Scenario, run, sweep
from rover_coordination.agents.runner import AgentRunner
from rover_coordination.errors import InputError
from rover_coordination.training.engine import Trial

EXAMPLES = Path(__file__).parents[2] / "examples"
TEAM = f"{EXAMPLES}/own_team_learner.py:HillClimbers"
SMALL = {"rovers": 4, "pois": 5, "world_size": 30, "window": 3, "steps": 12, "start": "scattered"}


def test_the_team_example_is_the_example_for_one_rover():
    team, each = (run(learner=n, **SMALL) for n in (TEAM, f"{EXAMPLES}/own_learner.py:HillClimber"))
    np.testing.assert_allclose(team.G, each.G, 1e-4)
    np.testing.assert_allclose(team.controllers, each.controllers, 1e-6)


def test_a_team_learner_gives_the_same_scores_live(launcher):
    launcher.swarm(learner=TEAM, faults="dead", **SMALL).finish()
    run("live", out="again")
    assert Path("live/scores.csv").read_text() == Path("again/scores.csv").read_text()


def test_own_methods_are_told_the_scenario_and_their_numbers():
    told = set()

    class Numbered:
        def __init__(self, scenario, random, number):
            self.weights = np.array([number, scenario.window], float)

        def act(self, sensors):
            return 0.5, 0.5

        def learn(self, evaluation):
            told.add((self.weights[0], evaluation))

    def by_number(rovers, pois, values, scenario, numbers):
        return numbers * scenario.window

    dead = [{"step": 0, "kind": "dead", "rovers": [1]}]
    result = run(learner=Numbered, evaluation=by_number, events=dead, out="mine", **SMALL)
    assert told == {(0, 0), (1, 0), (2, 6), (3, 9)}
    assert result.controllers.tolist() == [[n, 3] for n in range(4)]
    assert "numbers * scenario.window" in Path("mine/own_evaluation.py").read_text()
    with pytest.raises(InputError, match="given from Python"):
        run("mine")


def test_numba_functions_join_the_compiled_loop_and_agree_with_python():
    numba = pytest.importorskip("numba")

    def learner(rover, scenario):
        rover.state[0] += rover.fresh
        rover.state[1] += 0.0 if np.isnan(rover.evaluation) else rover.evaluation
        turning = rover.sensors[1] > rover.sensors[3]
        return rover.random[0], turning * rover.number / scenario.rovers

    def evaluation(rovers, pois, values, scenario, numbers):
        if scenario.seed:
            raise ZeroDivisionError
        return numbers + 10 * len(rovers)

    world = SMALL | {
        "faults": "communication,dead",
        "fault_severity": 0.5,
        "communication_range": 15,
    }
    jitted = {"learner": numba.njit(learner), "evaluation": numba.njit(evaluation)}
    fast, slow = run(**jitted, **world), run(learner=learner, evaluation=evaluation, **world)
    assert (fast.controllers[:, 0] == 1).all() and fast.controllers[:, 1].all()
    np.testing.assert_array_equal(fast.controllers, slow.controllers)
    np.testing.assert_allclose(fast.G, slow.G, 1e-4)
    assert Trial(Scenario(**jitted, **SMALL), 0).advance() == 12
    with pytest.raises(ZeroDivisionError):
        run(**jitted, **SMALL, seed=1)
    with pytest.raises(InputError, match=r"Numba cannot compile .*speed"):
        AgentRunner(Scenario(learner=numba.njit(lambda rover, _: rover.speed)), 0, range(1), None)


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ({"learner": lambda rover, scenario: (0.5, np.nan)}, "two finite numbers"),
        ({"learner": lambda rover, scenario: 0.5}, "two finite numbers"),
        ({"evaluation": lambda paths, pois, values: 0}, "need task:=episodic"),
    ],
)
def test_a_broken_function_is_named(own, cause):
    with pytest.raises(InputError, match=cause):
        run(**own, **SMALL)


def test_a_sweep_never_takes_one_function_for_another():
    def pull(sign):
        return lambda rovers, pois, values: sign * rovers[:, 0]

    world = SMALL | {"steps": 60, "trials": 2}
    found = sweep({"evaluation": {"east": pull(1), "west": pull(-1)}}, out="s", **world).final_G
    np.testing.assert_allclose(found, [run(evaluation=pull(n), **world).final_G for n in (1, -1)])
    assert (found[0] != found[1]).any()
    with pytest.raises(InputError, match="differs in"):
        sweep({"evaluation": {"east": pull(2), "west": pull(-1)}}, out="s", **world)
