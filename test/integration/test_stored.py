"""What version 0.1.0 stored (in format1/) opens whole, and damaged files get one line."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from rover_coordination import Scenario, amfl, run
from rover_coordination.agents.checkpoint import restore_agent
from rover_coordination.agents.runner import AgentRunner
from rover_coordination.errors import InputError
from rover_coordination.faults import Event
from rover_coordination.results.files import read_arrays, write_table
from rover_coordination.results.folder import read_result
from rover_coordination.ros.nodes.live_run import LiveRun
from rover_coordination.studies.sweep import sweep_into_folder as sweep


@pytest.fixture(autouse=True)
def stored(in_temporary_folder):
    shutil.copytree(Path(__file__).parents[1] / "format1", ".", dirs_exist_ok=True)


def numbers(path):
    return np.genfromtxt(path, delimiter=",", skip_header=1)


def test_a_run_folder_opens_and_runs_again():
    old = read_result("run")
    assert old.steps.tolist() == [15, 30, 45] and "Finished 2 trials of 50 steps" in old.summary()
    np.testing.assert_array_equal(
        old.scores[..., :3].reshape(-1, 3), numbers("run/scores.csv")[:, 2:]
    )
    assert np.isnan(old.travel).all()
    again = run("run")
    assert again.scenario.sensor_kind == "paper"
    np.testing.assert_allclose(again.trace.pois[..., :3], old.trace.pois[..., :3], rtol=1e-6)
    assert again.steps.tolist() == [15, 30, 45, 50] and old.trace.rovers.shape == (50, 3, 3)
    frozen = run(policy="run", rovers=3, steps=15, learning=False)
    np.testing.assert_array_equal(frozen.controllers, np.pad(old.controllers, ((0, 0), (0, 1))))


def test_the_papers_learner_scores_what_it_did():
    # Between processors, rounding differs and grows, so only the first window is compared.
    np.testing.assert_allclose(
        run("paper_run").G[:, 0], read_result("paper_run").G[:, 0], rtol=0.01
    )


def test_a_policy_drives_as_well_as_it_did():
    """It was trained with these reversed drives, and frozen it then scored 71.8."""
    assert run(policy="trained", faults="reversed", fault_step=0, learning=False).final_G > 71


def test_a_sweep_can_be_extended():
    settings = {"pois": 2, "steps": 45, "out": "sweep"}
    sweep({"rovers": ["2", "3"]}, settings | {"trials": 2})
    expected = run(rovers=2, pois=2, steps=45, trials=2, sensors="paper").G.mean(axis=0)
    np.testing.assert_allclose(numbers("sweep/curves.csv")[:3, 2], expected, rtol=1e-9)
    sweep({"rovers": ["2", "3"]}, settings | {"trials": 3})
    assert len(numbers("sweep/trials.csv")) == 6
    assert "sensors: paper" in Path("sweep/sweep.yaml").read_text()


def test_a_checkpoint_resumes():
    old = read_result("mission")
    settings = {"backend": "real", "robot": "turtlebot3_burger", "rovers": 2, "steps": 50}
    mission = LiveRun(Scenario(out="mission", **settings))
    task = mission.task
    assert (mission.name, task.step) == ("128f14e5", 20)
    assert task.events == [Event(4, "actuator", (1,))] and task.world.faults[1] == 1
    while not task.finished:
        task.end_step({})
    result = mission.saver()(Path())
    assert result.G.shape == (1, 4) and result.G[0, 0] == pytest.approx(old.G[0, 0])
    np.testing.assert_array_equal(result.controllers[:, :-1], old.controllers)
    assert result.scenario.sensors == "paper" and np.isnan(result.travel[0]).sum() == 1
    np.testing.assert_array_equal(result.trace.rovers[:20], old.trace.rovers)


def test_a_rovers_checkpoint_keeps_its_weights_and_its_sign():
    agent = AgentRunner(Scenario(sensors="paper"), 0, range(1), None).agent
    weights, sign = agent.policy.weights + 1, -agent.gain[0]
    stored = {"learner.weights": weights, "learner.mirror.sign": sign, "learner.crew.numbers": [0]}
    np.savez("rover.npz", format=1, run="128f14e5", **stored)
    assert restore_agent(Path("rover.npz"), "128f14e5", agent)
    assert (agent.policy.weights == weights).all() and agent.gain[:, 0].tolist() == [-1, 0]


def test_a_team_opens_and_wins():
    team = amfl.load_team("team")
    assert team.mission.order == "AB" and [len(pool.behaviours) for pool in team.pools] == [4, 4]
    assert amfl.Simulation(amfl.Deployment(team)).held_out().G.mean() > 0.9


def ordered(**settings):
    size = amfl.load_team("team").mission.world_size
    return Scenario(
        scenario="ordered", policy="team", pois=2, world_size=size, out="live", **settings
    )


def test_an_ordered_mission_shows_its_episodes_pois_whatever_the_turnover():
    task = LiveRun(ordered(poi_turnover=1)).task
    for _ in range(20):
        task.end_step({})
    np.testing.assert_array_equal(task.world.tables()[1][:, :2], task.episode.pois)


def test_an_ordered_mission_resumes_with_its_faults_and_its_episodes():
    scenario = ordered(backend="real", robot="turtlebot3_burger")
    live = LiveRun(scenario)
    first = live.task
    first.happen(Event(0, "sticky", (), detail="A"))
    first.happen(Event(0, "one_sided", (), detail="B west"))
    for _ in range(150):
        first.end_step({})
    live.checkpointer()()
    live.output.close()
    second = LiveRun(scenario).task
    assert second.episode.disturbance == first.episode.disturbance != amfl.HEALTHY
    assert second.briefing().episode == first.briefing().episode > 0
    np.testing.assert_array_equal(second.world.tables()[1][:, :2], second.episode.pois)


@pytest.mark.portable
@pytest.mark.parametrize("name", ["run/controllers.npz", "team/team.npz"])
def test_a_damaged_archive_is_named_or_read_right(name):
    path, random = Path(name), np.random.default_rng(0)
    whole, weights = path.read_bytes(), read_arrays(path)["weights"]
    for at in {
        *range(120),
        *range(len(whole) - 250, len(whole)),
        *random.integers(len(whole), size=50),
    }:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x49]) + whole[at + 1 :]):
            path.write_bytes(content)
            try:
                np.testing.assert_array_equal(read_arrays(path, "weights")["weights"], weights)
            except InputError as error:
                assert name in str(error)


def peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_tables_are_written_and_read_a_row_at_a_time(monkeypatch):
    monkeypatch.setattr("rover_coordination.settings.files.LARGEST_FILE", 10_000)  # a buffer
    rows = ((n // 3, n % 3 * 15 + 15, 0.5, 0.25, 0.125) for n in range(60_000))
    arrays = 60_000 * 4 * 8
    assert peak_memory(lambda: write_table(Path("run/scores.csv"), "abcde", rows)) < arrays
    read_result("mission")  # for its imports
    assert peak_memory(lambda: read_result("run")) < 3 * arrays
