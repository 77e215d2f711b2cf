"""Levels here leave room for few trials; docs/experiments.md has the measured ones."""

from pathlib import Path

import numpy as np
import pytest

from rover_coordination import Scenario, run
from rover_coordination.errors import InputError
from rover_coordination.training.engine import Trial


@pytest.mark.parametrize(
    ("faults", "level"),
    dict(
        none=71, actuator=67, controller=65, communication=70, dead=58, sensor=70, skewed=70.5
    ).items(),
)
def test_it_coordinates_under_each_fault(faults, level):
    result = run(faults=faults, trials=40)
    assert result.final_G.mean() > level and result.G[:, 5].mean() > 47.5


def test_rovers_that_learn_nothing_in_a_crowd_do_not_outvote_the_others():
    crowd = run(rovers=300, pois="auto", world_size="auto", steps=300, trials=6, seed=300)
    assert crowd.G[:, -1].min() > 0.9 * crowd.scenario.bound


def test_it_starts_from_random_weights_and_needs_its_evaluation():
    assert run(trials=20, learning=False).final_G.mean() < 45
    assert run(trials=20, evaluation="random").final_G.mean() < 45


def test_only_a_learning_team_recovers_from_reversed_drives():
    run(out="trained")
    world = {"policy": "trained", "faults": "reversed", "trials": 10, "seed": 1}
    learning, frozen = run(**world), run(learning=False, **world)
    assert frozen.G[:, 90].mean() > 68 and frozen.final_G.mean() < 63 < 70 < learning.final_G.mean()
    assert learning.D_faulty[:, -20:].mean() > 0.7 * learning.D_healthy[:, -20:].mean()


def test_the_scale_of_poi_values_does_not_matter():
    plain, large = (
        run(steps=300, poi_value_min=3 * k, poi_value_max=5 * k).G / k for k in (1, 128)
    )
    np.testing.assert_allclose(plain, large, rtol=1e-6)


def test_the_communication_fault_cuts_gossip():
    cut = {"faults": "communication", "fault_step": 0, "fault_fraction": 1, "steps": 150}
    np.testing.assert_array_equal(run(**cut).G, run(gossip=False, **cut).G)
    assert (run(steps=150).G != run(steps=150, gossip=False).G).any()


@pytest.mark.parametrize("learner", ["es", "paper"])
def test_a_policy_suits_any_team_size_and_brings_its_learner(learner):
    saved = run(learner=learner, rovers=4, steps=150, out="saved").controllers
    frozen = run(policy="saved", rovers=10, steps=45, learning=False)
    assert frozen.scenario.learner == learner
    np.testing.assert_array_equal(frozen.controllers, saved[np.arange(10) % 4])
    with pytest.raises(InputError, match=f"is for learner:={learner}"):
        run(policy="saved", learner="walk")
    archive = Path("saved/controllers.npz")
    archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        run(policy="saved")


@pytest.mark.parametrize("learner", ["es", "paper"])
def test_an_evaluation_counts_only_for_the_step_that_the_rover_chose(learner):
    def controllers_after(*steps):
        trial = Trial(Scenario(learner=learner), 0)
        trial.advance(45)
        trial.task.world.evaluations[:] += 1000
        for step in steps:
            trial.rovers.step_function(trial.view, trial.view, step + 1, True, False, False)
        return trial.rovers.controllers()

    np.testing.assert_array_equal(controllers_after(*range(15), 60), controllers_after())
    assert (controllers_after(44) != controllers_after()).any(axis=1).all()


@pytest.mark.parametrize("poison", [[np.nan], [np.inf], [1e30], [1e6], [0.5, 0.5]])
def test_bad_gossip_leaves_a_rover_as_it_was(poison):
    msg = pytest.importorskip("rover_coordination.msg")
    from rclpy.serialization import serialize_message

    from rover_coordination.agents.runner import AgentRunner, weight_count
    from rover_coordination.ros.nodes.rover import decode

    scenario = Scenario(rovers=2, pois=1)

    def weights_after(senders, weights):
        seen = msg.Observation(
            rover_x=[1.0, 2.0], rover_y=[1.0, 1.0], rover_heading=[0.0, 0.0], faults=[0, 0]
        )
        seen.poi_x = seen.poi_y = seen.poi_value = [4.0]
        seen.gossip_senders, seen.gossip_weights = senders, [float(each) for each in weights]
        runner = AgentRunner(scenario, 0, range(1), None)
        view, briefing, *heard = decode(serialize_message(seen), 2, 1, count)[1]
        runner.take_gossip(*heard)
        runner.respond(runner.own_part(view), view, briefing, 1, False, False, True)
        return runner.controllers().tolist()

    count = weight_count(scenario)
    assert (
        weights_after([1], poison * count)
        == weights_after([7], [1] * count)
        == weights_after([], [])
    )
    assert weights_after([1], [1] * count) != weights_after([], [])
