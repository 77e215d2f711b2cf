"""Sight and ways among walls, against plain geometry. The kernels are called as ordinary Python."""

import cmath
import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
import reference
from floorplans import first_hits, gap, write_map, write_room
from hypothesis import given, settings
from hypothesis import strategies as st

from rover_coordination import Scenario
from rover_coordination.errors import InputError
from rover_coordination.sim.coupling import create_evaluation
from rover_coordination.sim.evaluation import assign
from rover_coordination.sim.plan import Plan
from rover_coordination.sim.robot_drive import create_drive
from rover_coordination.sim.sight import is_clear
from rover_coordination.sim.user_evaluation import UserEvaluation
from rover_coordination.sim.world import create_world, replace_pois
from rover_coordination.simd import floats

PARTITION = [(2.95, 0, 3.05, 3)]
CLOSET = [(4, 2.4, 6, 2.5), (4, 2.5, 4.1, 4)]


def speckled(folder, seed, yaw, **chosen):
    """A scenario on 12 x 12 cells of 1 m, and a function that says whether two places see each other."""
    blocked = np.random.default_rng(seed).random((12, 12)) < 0.15
    path = write_map(folder, 254 * ~blocked[::-1], resolution=1, origin=(3, -2, yaw))
    boxes = [
        (x, y, x + 1, y + 1) for y, x in np.argwhere(np.pad(blocked, 1, constant_values=1)) - 1
    ]
    scenario = Scenario(map=path, metres_per_unit=0.3, seed=seed, start="scattered", **chosen)

    def in_sight(*places):
        a, b = (
            (complex(*scenario.to_metres(*at)) - (3 - 2j)) * cmath.rect(1, -yaw) for at in places
        )
        return first_hits(boxes, a, b - a)[0] > 1

    return scenario, in_sight


@settings(max_examples=30)
@given(
    st.integers(0, 999),
    st.sampled_from([0, 0.7, -2]),
    st.sampled_from([("D", 1), ("G", 1), ("D", 2), ("local", 1), ("D++", 2)]),
)
def test_every_evaluation_needs_a_line_of_sight(seed, yaw, method):
    kind, coupling = method
    with tempfile.TemporaryDirectory() as folder:
        chosen = dict(rovers=6, pois=5, evaluation=kind, coupling=coupling)
        scenario, in_sight = speckled(Path(folder), seed, yaw, **chosen)
    world = create_world(scenario, 0)
    assign(create_evaluation(scenario, 4.0), world, 0)
    rovers, pois = (table.astype(float) for table in world.tables())
    scene, rules = (
        (rovers[:, :2], pois[:, :2], pois[:, 2]),
        dict(coupling=coupling, in_sight=in_sight),
    )
    team, differences = reference.evaluate(*scene, **rules)
    expected = {
        "D": lambda rover: differences[rover],
        "G": lambda rover: team,
        "local": lambda rover: reference.team_score([scene[0][rover]], *scene[1:], **rules),
        "D++": lambda rover: reference.d_plus_plus(rover, *scene, **rules),
    }[kind]
    assert world.scores.team[0] == pytest.approx(team, abs=1e-5)
    assert world.evaluations[:6] == pytest.approx(list(map(expected, range(6))), abs=1e-5)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([0, 0.7]))
def test_an_ideal_rover_never_ends_in_a_wall(seed, yaw):
    with tempfile.TemporaryDirectory() as folder:
        scenario, in_sight = speckled(Path(folder), seed, yaw, rovers=4)
    world, moves, dice = create_world(scenario, 0), floats(2, 4), np.random.default_rng(seed)
    drive = create_drive(scenario, world)
    for step in range(30):
        moves[:, :4] = dice.uniform([[0], [-0.5]], [[9], [0.5]], (2, 4))
        drive.move(world.rovers, moves, step)
        places = world.tables()[0][:, :2].astype(float).clip(1e-4, np.subtract(scenario.size, 1e-4))
        assert all(in_sight(place, place + 1e-7) for place in places)


def test_sight_does_not_slip_between_cells_that_touch_at_a_corner(tmp_path):
    plan = Plan.create(Scenario(map=write_map(tmp_path, 254 * (1 - np.eye(4)), resolution=1)))
    assert not is_clear(plan.roadmap.sight, 1.5 + 1.5j, 4.5 + 4.5j)
    assert not is_clear(plan.roadmap.sight, 3.5 + 3.5j, 2.5 + 2.5j)


def felt(folder, start, poi, boxes=PARTITION, **chosen):
    """In metres."""
    chosen = dict(robots=[{"start": start}], pois=[poi], min_distance="0.8m") | chosen
    scenario = Scenario(map=write_room(folder, 6, 4, boxes), **chosen)
    world = create_world(scenario, 0)
    world.pois.walls.survey(world.rovers, world.pois)
    return complex(*world.pois.walls.ways[:, 0, 0]) * scenario.metres_per_unit


def test_a_poi_is_felt_where_the_shortest_way_begins_and_as_far_as_that_is(tmp_path):
    way = felt(tmp_path, [2, 1], [4, 1])
    assert abs(way) == pytest.approx(2 * math.hypot(0.95, 2) + 0.1, rel=0.06)
    assert cmath.phase(way) == pytest.approx(math.atan2(2, 0.95), abs=0.2)
    assert felt(tmp_path, [0.5, 1], [2, 3]) == pytest.approx(1.5 + 2j)


def test_a_robot_takes_no_way_that_is_too_narrow_for_it(tmp_path):
    slit = [(2.95, 0, 3.05, 0.85), (2.95, 1.15, 3.05, 3)]
    assert felt(tmp_path, [2, 1], [4, 1], slit) == pytest.approx(2)
    assert abs(felt(tmp_path, [2, 1], [4, 1], slit, robot="turtlebot3_burger")) > 4.5


def test_a_robot_has_not_arrived_while_it_stands_in_a_door(tmp_path):
    door, burger = [(2.95, 0, 3.05, 1.7), (2.95, 2.3, 3.05, 4)], {"robot": "turtlebot3_burger"}
    assert abs(felt(tmp_path, [3, 2], [3.1, 2], door, **burger)) > 0.8
    assert felt(tmp_path, [3.7, 2], [3.1, 2], door, **burger) == pytest.approx(-0.6, abs=1e-5)


def test_pois_appear_evenly_and_only_where_a_robot_can_go(tmp_path):
    scenario = Scenario(map=write_room(tmp_path, 6, 4, CLOSET), rovers=2, pois=300)
    world = create_world(scenario, 0)
    for step in range(3):
        x, y = scenario.to_metres(*world.tables()[1].T[:2])
        assert not ((x > 4) & (y > 2.4)).any()
        assert min(gap(CLOSET, *place) for place in zip(x, y, strict=True)) > 0
        assert (x < 3).mean() == pytest.approx(12 / 20.8, abs=0.09)
        world.pois.walls.survey(world.rovers, world.pois)
        replace_pois(world, step + 1, 1.0)


def test_a_users_evaluation_is_told_who_sees_what_and_is_refused_if_it_does_not_ask(tmp_path):
    def sightings(rovers, pois, values, seen):
        return seen.sum(axis=1)

    def blind(rovers, pois, values):
        return np.zeros(len(rovers))

    room = dict(map=write_room(tmp_path, 6, 4, PARTITION), pois=[[1, 1], [2, 2], [5, 1]])
    scenario = Scenario(**room, robots=[{"start": [1, 2]}, {"start": [5, 2]}], evaluation=sightings)
    world = create_world(scenario, 0)
    with UserEvaluation(scenario).around_step(world):
        world.pois.walls.survey(world.rovers, world.pois)
    assert world.evaluations[:2].tolist() == [2, 1]
    with pytest.raises(InputError, match="through walls"):
        UserEvaluation(scenario.replace(evaluation=blind))
