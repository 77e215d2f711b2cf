"""Reading Nav2 maps, and the settings that follow from one."""

import math

import numpy as np
import pytest
from floorplans import write_map, write_room
from PIL import Image

from rover_coordination import Scenario
from rover_coordination.errors import InputError
from rover_coordination.settings.maps import MAP
from rover_coordination.sim.world import create_world

GREYS = [[0, 89, 90, 128, 205, 206, 254]]
CLOSET = [(4, 2.4, 6, 2.5), (4, 2.5, 4.1, 4)]


def occupancy(path):
    return MAP.parse("map", path).occupancy.tolist()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [100, 100, -1, -1, -1, 0, 0]),
        ({"free_thresh": 0.25}, [100, 100, -1, -1, 0, 0, 0]),
        ({"negate": 1}, [0, -1, -1, -1, 100, 100, 100]),
        ({"negate": "true", "mode": "Trinary", "extra": 1}, [0, -1, -1, -1, 100, 100, 100]),
        ({"mode": "scale"}, [100, 100, 99, 67, 0, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 89, 90, -1, -1, -1, -1]),
    ],
)
@pytest.mark.parametrize("name", ["room.pgm", "room.png"])
def test_each_mode_reads_as_nav2_does(tmp_path, name, fields, expected):
    assert occupancy(write_map(tmp_path, GREYS, name, **fields)) == [expected]


def test_images_of_other_depths_read_alike_and_a_transparent_cell_is_unknown(tmp_path):
    path = write_map(tmp_path, [[0, 254], [254, 254]], "room.png")
    Image.open("room.png").convert("RGB").save("room.png")
    assert occupancy(path) == [[0, 0], [100, 0]]
    Image.fromarray(np.array([[0, 65000], [65000, 65000]], np.uint16)).save("room.png")
    assert occupancy(path) == [[0, 0], [100, 0]]
    Image.fromarray(np.array([[[0, 255], [254, 254]], [[254, 255]] * 2], np.uint8)).save("room.png")
    assert occupancy(path) == [[0, 0], [100, -1]]


def test_a_map_sets_the_arena_and_the_scale_even_if_it_is_turned(tmp_path):
    pixels = np.pad(np.full((40, 80), 254), 10, constant_values=205)
    scenario = Scenario(map=write_map(tmp_path, pixels, origin=(1, 2, math.pi / 2)), rovers=2)
    assert scenario.floor == pytest.approx((-1.5, 2.5, 0.5, 6.5))
    assert scenario.metres_per_unit == pytest.approx(
        Scenario(arena="2x4", rovers=2).metres_per_unit
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda image: image.unlink(), "cannot read its image .*room.pgm: No such file"),
        (lambda image: image.write_text("nonsense"), "it is damaged"),
        (lambda image: image.write_bytes(image.read_bytes()[:99]), "room.pgm is damaged"),
        (lambda image: image.write_bytes(b"P5 4001 9 255\n"), "larger than 4,000 cells"),
        (lambda image: image.write_bytes(b"P5 99999 99999 255\n"), "larger than 4,000 cells"),
        (lambda image: image.write_bytes(b"P5 2 2 255\n\0\0\0\0"), "has no free floor"),
        (lambda image: image.write_bytes(b"P5 2 1 255\n\0\xff"), "no free floor that is 0.41 m"),
        (lambda image: image.with_suffix(".yaml").write_text("image: a"), "resolution is missing"),
    ],
)
def test_a_bad_map_gets_one_clear_line(tmp_path, spoil, message):
    path = write_room(tmp_path, 6, 4)
    spoil(tmp_path / "room.pgm")
    with pytest.raises(InputError, match=message) as refusal:
        Scenario(map=path, robot="turtlebot3_burger")
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pois": [[4.05, 3]]}, r"POI at \(4.05, 3\) is in a wall"),
        ({"pois": [[5, 3]]}, r"POI at \(5, 3\) cannot be reached"),
        ({"robots": [{"start": [1, 1]}, {"start": [4, 3]}]}, "rover_1 starts in a wall"),
        ({"robots": [{"start": [5, 3]}, {"start": [1, 1]}]}, "rover_0 starts .* cut off"),
    ],
)
def test_a_place_in_a_wall_or_out_of_reach_is_refused_by_name(tmp_path, settings, message):
    fleet = {"map": write_room(tmp_path, 6, 4, CLOSET), "robot": "turtlebot3_burger", "rovers": 2}
    with pytest.raises(InputError, match=message):
        create_world(Scenario(**fleet | settings), 0)


@pytest.mark.parametrize("name", ["office", "warehouse"])
@pytest.mark.parametrize("count", [1, 10, 40])
def test_robots_start_clear_of_the_walls_and_doors(name, count):
    scenario = Scenario(map=name, robot="turtlebot3_burger", rovers=count)
    assert min(scenario.room.clearance(*robot.start[:2]) for robot in scenario.team) > 0.5


def test_a_length_in_metres_stays_that_long_when_the_scale_changes():
    lengths = dict(
        min_distance="0.5m", max_move="0.3 m", sensor_range="2 metres", safety_margin="0.1m"
    )
    scenario = Scenario(arena="4m x 3m", rovers=5, **lengths)
    for each in (scenario, scenario.replace(rovers=9), Scenario(**lengths)):
        typed = (
            np.array([each.min_distance, each.max_move, each.sensor_range]) * each.metres_per_unit
        )
        assert [*typed, each.safety_margin] == pytest.approx([0.5, 0.3, 2, 0.1])
    with pytest.raises(InputError, match="metres"):
        Scenario(min_distance="5mm")
