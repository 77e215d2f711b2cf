"""The robots in MuJoCo, their scene, and the truth that is kept of them."""

import cmath
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from rover_coordination import Scenario
from rover_coordination.errors import InputError
from rover_coordination.physics.firmware import Firmware
from rover_coordination.physics.gazebo_world import world_text
from rover_coordination.physics.scene import Gaps, check_starts, wall_boxes
from rover_coordination.results.truth import read_truth, write_truth
from rover_coordination.settings.files import shipped
from rover_coordination.settings.maps import MAP
from rover_coordination.settings.rooms import walls_of

pytest.importorskip("mujoco")

from rehearsal import Rehearsal

from rover_coordination.physics.mujoco_floor import MujocoFloor
from rover_coordination.physics.truth import Truth
from rover_coordination.tasks.observation import ObservationTask

BOX = {"x": 1, "y": 0, "size": [0.4, 2]}


def lone(robot="turtlebot3_burger", start=(0, 0), **more):
    return Scenario(robot=robot, robots=[{"start": list(start)}], arena=20, **more)


def drive(scenario, command, seconds, repeated=True):
    floor, firmware = MujocoFloor(scenario), Firmware([scenario.profile(0)])
    for tick in range(round(seconds / 0.05)):
        if repeated or not tick:
            firmware.take(0, command)
        floor.advance(firmware.advance(0.05), 0.05)
    return floor


@pytest.mark.parametrize("name", shipped("robots"))
def test_a_base_keeps_to_its_profile_and_its_odometry_follows_it_from_zero(name):
    scenario = lone(name, (1, 2, 90))
    profile, floor = scenario.profile(0), drive(scenario, (9, 9, 0.5), 3)
    sideways = profile.max_speed * (profile.drive == "holonomic")
    assert floor.speeds[0] == pytest.approx([profile.max_speed, sideways, 0.5], abs=0.03)
    (x, y, heading), (ahead, left, turned) = floor.poses[0], floor.odometry[0]
    error = complex(x - 1, y - 2) - 1j * complex(ahead, left)
    assert 0 < abs(error) < 0.03 * abs(complex(ahead, left))
    assert heading == pytest.approx(math.pi / 2 + turned, abs=0.05)
    silent = drive(scenario, (0.2, 0, 0), 2, repeated=False).speeds[0, 0]
    assert silent == pytest.approx(0.2 * (profile.command_timeout == math.inf), abs=0.002)


def test_a_robot_that_drives_into_a_box_stops_there_while_its_wheels_count_on():
    scenario = lone(obstacles=[BOX], steps=15)
    floor, truth = (
        drive(scenario, (0.2, 0, 0), 6),
        Truth(task := ObservationTask(scenario, 0, False)),
    )
    assert floor.poses[0, 0] == pytest.approx(0.8 - 0.105, abs=0.005)
    assert floor.odometry[0, 0] > 1
    for places in (floor.poses[:, :2] @ (1, 1j), np.array([0j])) * 2:
        truth.places = places
        truth.look()
        truth.look()
    task.step = 15
    assert truth.table()[0, 3:] == pytest.approx([0, 2], abs=0.005)


def test_a_lidar_sees_obstacles_and_robots_from_where_it_is_mounted():
    robots = [{"start": [0, 0], "robot": "turtlebot4"}, {"start": [-0.04, 2], "robot": "jackal"}]
    pillar = {"x": -2, "y": 0, "radius": 0.5}
    scan = MujocoFloor(Scenario(robots=robots, obstacles=[BOX, pillar])).scan(0)
    assert scan[::90] == pytest.approx([2 - 0.333, 1.46, math.inf, 0.84], abs=0.02)


@settings(max_examples=25)
@given(arrays(bool, (6, 7), fill=st.nothing()).filter(np.any), st.floats(-3, 3))
def test_the_boxes_of_a_map_cover_its_blocked_cells_once_and_no_others(tmp_path_factory, free, yaw):
    folder = tmp_path_factory.mktemp("map")
    Image.fromarray(free).save(folder / "map.png")
    fields = f"resolution: 0.5\norigin: [3, -2, {yaw:.4f}]\noccupied_thresh: 0.65\nfree_thresh: 0.2"
    (folder / "map.yaml").write_text(f"image: map.png\nnegate: 0\n{fields}\n")
    source = MAP.parse("map", folder / "map.yaml")
    walls, covers = walls_of(source), 0
    for x, y, (length, width), heading, _ in wall_boxes(source):
        local = walls.centres(*np.indices(walls.free.shape)) - complex(x, y)
        local *= cmath.rect(1, -math.radians(heading))
        covers = covers + ((abs(local.real) < length / 2) & (abs(local.imag) < width / 2))
    np.testing.assert_array_equal(covers, ~walls.free)


def test_the_gap_to_a_turned_box_is_what_a_lidar_measures():
    scenario = lone("differential", obstacles=[BOX | {"x": 1.5, "y": 0.4, "heading": 50}])
    nearest = np.sort(MujocoFloor(scenario).scan(0))[:5].mean()
    assert Gaps(scenario).to_solids(np.array([0j])) == pytest.approx(nearest - 0.25, abs=0.02)


@pytest.mark.parametrize(
    ("obstacles", "cause"),
    [
        ([{"x": 1, "y": 0}], "either a size or a radius"),
        ([{"x": 1, "radius": 1}], "y is missing"),
        ([BOX | {"size": [0, 1]}], "size must be"),
        ([BOX | {"headng": 3}], "heading"),
        ("box", "must be a list"),
        ([BOX] * 1001, "at most 1,000"),
        ([BOX | {"x": 0.2}], r"rover_0 starts 0\.105 m inside an obstacle"),
    ],
)
def test_a_wrong_obstacle_is_refused(obstacles, cause):
    with pytest.raises(InputError, match=cause):
        check_starts(lone(obstacles=obstacles))


def test_the_gazebo_world_has_each_robot_at_its_start_with_its_own_sensors():
    robots = [{"robot": "holonomic", "start": [1, 2, 90]}, {"robot": "leo", "start": [-1, 0]}]
    text = world_text(Scenario(robots=robots, obstacles=[BOX]), "w", lambda n, part: f"{n}/{part}")
    room, omni, leo = ElementTree.fromstring(text).iter("model")
    assert room.findtext(".//box/size") == "0.4 2.0 0.5"
    x, y, *_, heading = map(float, omni.findtext("pose").split())
    assert (x, y, heading) == (1, 2, math.pi / 2)
    assert [len(robot.findall("joint")) for robot in (omni, leo)] == [4, 2]
    assert (omni.findtext(".//sensor/topic"), leo.find(".//sensor")) == ("/robot_0/scan", None)


def test_the_true_score_is_that_of_the_true_places():
    scenario = lone(pois=[[0, 0, 4]], metres_per_unit=0.1, steps=15)
    truth = Truth(task := ObservationTask(scenario, 0, False))
    truth.places = np.array([1 + 0j])
    while not task.finished:
        truth.look()
        truth.score()
        task.end_step({})
    write_truth(Path(), np.array([15]), truth.table())
    assert read_truth(Path())[0] == pytest.approx([15 * 4 / 25, 15 * 4 / 100, 1, 8.895, 0])
    Path("truth.csv").write_text("step,G_reported\n15,3\n")
    with pytest.raises(InputError, match=r"truth\.csv is damaged"):
        read_truth(Path())


@pytest.mark.parametrize("name", shipped("robots"))
def test_each_profile_completes_a_mission(name):
    rehearsal = Rehearsal(robot=name, rovers=2, steps=10, window=5, learner="walk")
    reported, true, errors, clearances, contacts = rehearsal.run().T
    assert rehearsal.task.finished
    assert rehearsal.task.scores[:, 3].min() > 0.2
    assert (rehearsal.holds, contacts.sum()) == ({}, 0)
    assert clearances.min() > 0.05 > errors.max()
    assert reported == pytest.approx(true, rel=0.03)


def test_slippery_robots_without_lidars_are_held_before_they_touch_or_their_score_is_false():
    robot = {"based_on": "turtlebot3_burger", "odom_drift": 0.02, "scan": "none"}
    rehearsal = Rehearsal(fleet="five_burgers", robot=robot, learner="walk")
    reported, true, errors, clearances, _ = rehearsal.run().T
    assert ["may have drifted" in hold for hold in rehearsal.holds.values()] == [True] * 5
    assert clearances.min() > 0.05
    assert 0.02 < errors.max() < 0.163
    assert reported.sum() == pytest.approx(true.sum(), rel=0.05)
