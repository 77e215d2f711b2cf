import shutil
from pathlib import Path

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from swarm import rovers

from rover_coordination import Scenario, evaluate, run
from rover_coordination.errors import InputError
from rover_coordination.results.folder import read_result
from rover_coordination.sim.points import Grid
from rover_coordination.studies.properties import builtin

EXAMPLES = Path(__file__).parents[2] / "examples"
EVALUATION = f"{EXAMPLES}/own_evaluation.py:closest_takes_all"
LEARNER = f"{EXAMPLES}/own_learner.py:HillClimber"
STILL = """import numpy
class f:
    def __init__(self, *given): pass
    def act(self, sensors): return 0.5, 0.5
    def learn(self, evaluation): pass
    """


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.integers(3, 8),
    st.sampled_from([1, 2, 3]),
    st.sampled_from([8, 1000]),
    st.booleans(),
)
def test_coupled_evaluations_match_brute_force(seed, size, coupling, reach, cut_off):
    random = np.random.default_rng(seed)
    team, pois = (random.uniform(0, 25, (n, 2)).astype(np.float32).astype(float) for n in (size, 5))
    values, rules = random.uniform(3, 5, 5), {"coupling": coupling, "sensor_range": reach}
    world = Scenario(
        rovers=size, pois=5, coupling=coupling, observation_range=reach, communication_range=12
    )
    world = world.replace(faults="communication" if cut_off else "none")
    found = {
        e: builtin(world.replace(evaluation=e))(team, pois, values)
        for e in ("G", "D", "D++", "local")
    }
    public = evaluate(team, pois, values, coupling=coupling, observation_range=reach)
    for ours, theirs in zip(
        public, reference.evaluate(list(team), pois, values, **rules), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, 1e-5, 1e-6)
    for rover in range(size):
        known = np.hypot(*(team - team[rover]).T) <= (12 if cut_off else np.inf)
        seen, own = list(team[known]), known[:rover].sum()
        score, differences = reference.evaluate(seen, pois, values, **rules)
        alone = reference.team_score([team[rover]], pois, values, sensor_range=reach)
        expected = [
            score,
            differences[own],
            reference.d_plus_plus(own, seen, pois, values, **rules),
            alone,
        ]
        np.testing.assert_allclose([each[rover] for each in found.values()], expected, 1e-5, 1e-6)


def test_d_plus_plus_rewards_a_rover_that_waits_for_partners():
    world = Scenario(rovers=3, pois=1, coupling=3, observation_range=5)
    state = np.array([[1, 0], [50, 50], [60, 60]]), np.zeros((1, 2)), np.array([5])
    assert builtin(world)(*state).tolist() == [0, 0, 0]
    np.testing.assert_allclose(builtin(world.replace(evaluation="D++"))(*state), [0.1, 0, 0])


def test_coupled_scores_on_a_grid_equal_all_pairs(monkeypatch):
    world = Scenario(
        scenario="large", rovers=400, steps=30, coupling=3, evaluation="D++", faults="communication"
    )
    gridded = run(world)
    monkeypatch.setattr(Grid, "covering", lambda *_: Grid())
    np.testing.assert_array_equal(gridded.scores, run(world).scores)


def test_an_own_evaluation_is_what_rovers_learn_from():
    Path("mine.py").write_text(
        "from rover_coordination import evaluate\ndef d(*state): return evaluate(*state)[1]"
    )
    world = {"steps": 90, "poi_turnover": 0.5}
    np.testing.assert_array_equal(run(evaluation="mine.py:d", **world).G, run(**world).G)
    cut_off, random = Scenario(faults="communication"), np.random.default_rng(0)
    state = *random.uniform(0, 25, (2, 30, 2)), random.uniform(3, 5, 30)
    own = builtin(cut_off.replace(evaluation="mine.py:d"))
    np.testing.assert_allclose(own(*state), builtin(cut_off)(*state), 1e-5)


def test_the_examples_learn_and_their_run_folder_stands_alone():
    shutil.copy(EXAMPLES / "own_learner.py", "mine.py")
    world = {"rovers": 10, "pois": 10, "world_size": 45, "steps": 900, "trials": 4}
    outcome = rovers(
        "run", learner="mine.py:HillClimber", evaluation=EVALUATION, out="mine", **world
    )
    assert outcome.returncode == 0, outcome.stderr
    Path("mine.py").unlink()
    saved = read_result(Path("mine"))
    assert saved.final_G.mean() > run(learner="walk", **world).final_G.mean()
    np.testing.assert_allclose(run("mine", trials=1).G[0], saved.G[0], rtol=1e-9)
    frozen = run("mine", trials=1, steps=30, policy="mine", learning=False)
    np.testing.assert_array_equal(frozen.controllers, saved.controllers)


def test_the_examples_run_in_a_sweep():
    outcome = rovers(
        "sweep", "--over", f"evaluation=D,{EVALUATION}", learner=LEARNER, steps=30, out="s"
    )
    assert outcome.returncode == 0 and "closest_takes_all" in Path("s/summary.csv").read_text()


@pytest.mark.parametrize(
    "extension",
    [
        {"learner": LEARNER, "evaluation": EVALUATION},
        {"coupling": 3, "evaluation": "D++", "observation_range": 12},
    ],
)
def test_extensions_give_the_same_scores_live(launcher, extension):
    world = {
        "rovers": 5,
        "world_size": 40,
        "steps": 60,
        "faults": "communication,controller",
    } | extension
    launcher.swarm(processes=2, **world).finish()
    run(out="offline", **world)
    assert Path("live/scores.csv").read_text() == Path("offline/scores.csv").read_text()


@pytest.mark.parametrize(
    ("source", "setting", "cause"),
    [
        ("def f(:", "evaluation", "SyntaxError"),
        ("def g(): pass", "evaluation", "choose from g"),
        ("def f(*state): return [1]", "evaluation", "one finite number per rover"),
        ("def f(*state): return 1, [2] * 30", "evaluation", r"but gave \(1, \[2, 2"),
        ("def f(*given): return 1", "learner", "no method act"),
        (STILL + "weights = [[1], [2, 3]]", "learner", "one NumPy array"),
        (STILL + "weights = numpy.array([numpy.nan])", "learner", "must stay"),
    ],
)
def test_a_broken_plugin_is_named(source, setting, cause):
    Path("mine.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        run(steps=15, out="free", **{setting: "mine.py:f"})
    run(steps=15, out="free")


def test_no_trial_inherits_the_state_of_an_own_evaluation():
    Path("beside.py").write_text("from rover_coordination import evaluate")
    Path("mine.py").write_text(
        "from beside import evaluate\n"
        "trace = 0\n"
        "def f(*state):\n"
        "    global trace\n"
        "    trace = 0.9 * trace + evaluate(*state)[1]\n"
        "    return trace\n"
    )
    one, two = (run(evaluation="mine.py:f", steps=60, trials=3, threads=n) for n in (1, 2))
    np.testing.assert_array_equal(one.G, two.G)


@pytest.mark.parametrize(
    "content",
    [
        "x,y,value\n10,20.5,3\n30,40,1e1\n",
        '\ufeffSite plan;;\r\n;;\r\nName;Value;Y (m);X (m)\r\n"a;b";3;20,5;10\r\n;;;\r\nc;10;40;30\r\n',
        "10\t20.5\t3\n\n30\t40\t10",
        "# x,y,value\n1.0e+01,2.05e+01,3.0e+00\n30,40,10\n",
        "# x y value\n10  20.5 3 \n30 40 10\n",
        "1.0e+01 2.05e+01 3.0e+00\n30 40 10\n",
        '"x", "y", "value",\n"10", "20.5", "3",\n30,40,10,\n',
        "name,x,y,value\na,10,20.5,3\nb,30,40,10\nTotal,40,60.5,13\n",
        "x,y,value\n10,20.5,3\n30,40,10\nTotal:,,13\n",
        "X [m],Y [m],Value\n10,20.5,3\n30,40,10\n",
        "x,y,value\nm,m,-\n10,20.5,3\n30,40,10\n",
        "x;y;value\n10,000;20,5;3\n30;40;10\n",
        "y x value\n20.5 10 3\n40 30 10\n",
        "POIs by x and y\nx,y,value\n10,20.5,3\n# far\n30,40,10\n",
        "name,x,y,value\nTür,10,20.5,3\n90°,30,40,10\n".encode("cp1252"),
        "name\tx\ty\tvalue\r\nTür\t10\t20.5\t3\r\nb\t30\t40\t10\r\n".encode("utf-16"),
    ],
)
def test_pois_come_from_a_csv_file_and_stay_put(content):
    Path("pois.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    trace = run(pois="pois.csv", steps=300, out="run").trace
    assert (trace.pois[..., :3] == [[10, 20.5, 3], [30, 40, 10]]).all()
    Path("pois.csv").unlink()
    assert Scenario(scenario="run").places == ((10, 20.5, 3), (30, 40, 10))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,y,value\n1,2,3\n4,five,6\n", "line 3"),
        ("x,y,value\n1,2,3\n4,5\n", "line 3"),
        ("x,y,value\n1,5,2,5,3\n", "expected 3 cells"),
        ('x,y,value\n1,2,"1,234"\n', "1,234"),
        ("x,y,worth\n1,2,3\n", "x, y and value"),
        ("x,y,value\n1,200,3\n", "outside the arena"),
        ("x,y,value\n1,2,0\n", "value must be"),
        ("", "from 1 to"),
        ("x,y,value,coupling\n1,2,3,2\n", "only in task:=episodic"),
        ("x,y,value,max_move\n1,2,3,2\n", "column max_move"),
        ("x [cm],y [cm]\n1,2\n", "in metres"),
        ("x;y;value\n1,5;2;1.500\n", "1.500 is ambiguous"),
        ("x,y,x\n1,2,3\n", "twice"),
        ("name,x,y,value\na,1,2,3\nTotal,40,60,7\n", "line 3.*Total"),
        ("name,x,y,value\na,1,2,3\nb,1,2,3\nSumme,2,4,6\n", "line 4.*Summe"),
    ],
)
def test_a_doubtful_csv_file_is_refused(content, cause):
    Path("pois.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        Scenario(pois="pois.csv")


@pytest.mark.parametrize(
    "content", ["x,y,label\n1,2,door\n", "x,y,yaw\n1,2,1.57\n", "x,y,room\n1,2,B\n"]
)
def test_other_columns_are_not_values(content):
    Path("pois.csv").write_text(content)
    assert Scenario(pois="pois.csv").places == ((1, 2, 4),)


def test_simulated_robots_give_the_same_scores_live(launcher):
    world = {"fleet": "five_burgers", "steps": 90, "faults": "reversed"}
    launcher.swarm(**world).finish()
    run(out="offline", **world)
    assert Path("live/scores.csv").read_text() == Path("offline/scores.csv").read_text()
