"""The guard among walls, furniture and people, against model bases with a ray-cast lidar."""

import math

import numpy as np
import pytest
from floorplans import gap, outer_walls, scan, write_room
from model import TICK, UPTIME, Floor, Sensor

from rover_coordination.safety.frames import FrameTree, Link
from rover_coordination.safety.laser import nearest_points
from rover_coordination.safety.lookout import MISFIT
from rover_coordination.safety.pose import Pose
from rover_coordination.tasks.obstructions import hidden

DOOR = [(2.95, 0, 3.05, 1.7), (2.95, 2.25, 3.05, 4)]
CORRIDOR = [(2, 0, 4, 1.7), (2, 2.25, 4, 4)]


class Lidar(Sensor):
    def __init__(self, robot):
        super().__init__(robot.floor.dice)
        self._robot, self._noise = robot, np.random.default_rng(robot.number)

    def sense(self, now, _):
        robot = self._robot
        ranges = scan(robot.floor.boxes + robot.floor.people, robot.place, robot.heading)
        ranges += self._noise.normal(0, 0.01, len(ranges))
        profile = robot.profile._replace(scan_x=0.0)
        super().sense(now, nearest_points(profile, ranges, 0, math.tau / len(ranges), (0.12, 3.5)))


class Room(Floor):
    """6 x 4 m. The map, if there is one, shows the outer walls and `mapped`."""

    def __init__(self, folder, starts, mapped=(), unmapped=(), **settings):
        self.boxes, self.people = [*outer_walls(6, 4), *mapped, *unmapped], []
        place = (
            {"map": write_room(folder, 6, 4, mapped)}
            if folder
            else {"arena": {"x": [0, 6], "y": [0, 4]}}
        )
        settings = {"metres_per_unit": 0.13, "localization": "pose"} | place | settings
        super().__init__(robots=[{"start": start} for start in starts], **settings)
        for robot in self.robots:
            robot.laser = Lidar(robot)
        self.wait(1)
        assert self.start()

    def gap(self, robot):
        to_boxes = gap(self.boxes, robot.place.real, robot.place.imag) - robot.profile.radius
        return min(super().gap(robot), to_boxes)

    def drive(self, routes, seconds):
        """Each robot wishes straight for the next place of its route. Returns whether all arrived."""
        for _ in range(round(seconds / TICK)):
            for robot, route in zip(self.robots, routes, strict=True):
                if route and abs(route[0] - robot.place) < 0.25:
                    del route[0]
                way = route[0] - robot.place if route else 0j
                robot.wish = way * 0.39 / max(abs(way), 0.39)
            if not any(routes):
                return True
            self.tick()
        return False


@pytest.mark.parametrize("y", [2.0, 2.3])
@pytest.mark.parametrize("with_map", [False, True])
def test_a_robot_gets_round_a_box_that_only_its_lidar_sees(tmp_path, with_map, y):
    room = Room(with_map and tmp_path, [[1.5, y]], unmapped=[(2.5, 1.5, 3.5, 2.5)])
    assert room.drive([[4.5 + 2j]], 60)


def test_a_robot_finds_its_way_out_of_a_pocket(tmp_path):
    pocket = [(3, 1.4, 3.1, 2.6), (2.4, 1.4, 3, 1.5), (2.4, 2.5, 3, 2.6)]
    assert Room(None, [[1.5, 2]], unmapped=pocket).drive([[4.5 + 2j]], 120)


@pytest.mark.parametrize("y", [1.2, 2.8])
def test_a_robot_that_follows_a_wall_takes_a_gap_with_little_to_spare(tmp_path, y):
    walls, blind = [(2.9, 0, 3.3, 1.8), (2.9, 2.25, 3.3, 4)], {"scan": "none"}
    room = Room(tmp_path, [[2.2, y]], walls, robot={"based_on": "turtlebot3_burger", **blind})
    room.robots[0].laser.tell("silent")
    assert room.drive([[complex(4.5, y)]], 120)


def test_a_robot_that_is_shut_out_says_that_it_is_thwarted():
    room = Room(None, [[1.5, 2]], unmapped=[(3, 0, 3.1, 4)])
    assert not room.drive([[4.5 + 2j]], 200)
    assert room.robots[0].state.thwarted


def test_a_robot_without_a_lidar_keeps_off_the_walls_of_the_map(tmp_path):
    room = Room(tmp_path, [[1.5, 1]], DOOR, robot={"based_on": "turtlebot3_burger", "scan": "none"})
    room.robots[0].laser.tell("silent")
    room.drive([[4.5 + 1j]], 12)
    assert room.robots[0].travelled > 1


@pytest.mark.parametrize("walls", [DOOR, CORRIDOR])
def test_two_robots_that_meet_where_only_one_fits_get_past_each_other(tmp_path, walls):
    room, west, east = Room(tmp_path, [[1, 2], [5, 2, 180]], walls), 1 + 2j, 5 + 2j
    routes = [[east], [west]]
    assert room.drive(routes, 120)


@pytest.mark.parametrize("way", [1, -1, 1j, 0.7 - 0.7j])
def test_a_robot_that_is_carried_a_metre_is_held_and_named(tmp_path, way):
    room = Room(tmp_path, [[1.5, 2]], DOOR, localization="odom")
    (robot,) = room.robots
    room.drive([[1.5 + 3j]], 2)
    robot.place += way
    room.wait(1.5)
    assert robot.condition == MISFIT and not any(robot.command) and not robot.state.observing
    robot.carry_to_mark()
    assert not robot.put_back(at_start=True)
    assert room.drive([[1.5 + 3j]], 15)


def test_a_robot_that_is_carried_towards_a_wall_is_held_though_it_sees_a_box(tmp_path):
    room = Room(tmp_path, [[4, 2]], unmapped=[(2.5, 1.5, 3.5, 2.5)], localization="odom")
    room.robots[0].place += 1
    room.wait(1.5)
    assert room.robots[0].condition == MISFIT


def test_people_who_walk_by_do_not_make_a_robot_lost(tmp_path):
    room = Room(tmp_path, [[1.5, 2]], DOOR, localization="odom")
    for tick in range(300):
        ways = (0.6 * np.exp(1j * (tick * TICK + person * 1.3)) for person in range(4))
        places = (room.robots[0].place + way for way in ways)
        room.people = [
            (at.real - 0.2, at.imag - 0.2, at.real + 0.2, at.imag + 0.2) for at in places
        ]
        room.tick()
        assert room.robots[0].state.located


def test_scans_take_the_drift_out_of_odometry(tmp_path):
    room = Room(tmp_path, [[1, 1]], DOOR, localization="odom")
    (robot,), room.odometry_error = room.robots, lambda slip: 0.93
    assert room.drive([[1 + 3j, 2 + 3j]], 30)
    room.wait(2)
    assert abs(robot.guard.pose(room.now + UPTIME).place - robot.place) < 0.03
    assert robot.state.uncertainty < 0.005


def test_only_what_no_map_shows_is_reported_as_hiding_a_poi(tmp_path):
    room = Room(tmp_path, [[1, 2]], DOOR, unmapped=[(0.8, 2.6, 1.2, 2.9)])
    room.wait(1)
    returns = np.array(room.robots[0].state.obstacles).view(complex)
    behind, on_it, beside, past_the_wall = 1 + 3.5j, 1 + 2.75j, 2 + 3j, 4 + 1j
    pois = np.array([behind, on_it, beside, past_the_wall])
    assert hidden(pois - (1 + 2j), returns - (1 + 2j)).tolist() == [True, False, False, False]


def test_a_base_is_found_through_tf_only_while_every_link_is_fresh():
    tree = FrameTree()
    tree.take("base_link", Link("base_footprint", Pose(0.1, 0, 0), 0.0, math.inf))
    tree.take("base_footprint", Link("odom", Pose(1, 0, 0), 7.0, 10.0))
    assert tree.locate(10, "base_link") is None
    tree.take("/odom", Link("/map", Pose(0, 2, math.pi / 2), 8.0, 9.5))
    stamp, pose = tree.locate(10, "base_link")
    assert stamp == 7 and pose == pytest.approx((0, 3.1, math.pi / 2))
    assert tree.locate(10.6, "base_link") is None
