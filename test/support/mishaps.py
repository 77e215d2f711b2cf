"""What can befall a model floor, and what an operator can do about it."""

import cmath
import functools
import math

from model import UPTIME, Floor

from rover_coordination import Scenario
from rover_coordination.settings.files import shipped

PROFILES, LOCALIZATIONS = shipped("robots"), ("odom", "pose", "amcl")


@functools.cache
def cramped(profile, localization, count, without_world=0):
    """Every robot is always near the fence, a pillar or another robot."""
    unit = Scenario(robot=profile).robot.radius + 0.12
    starts = [{"start": [side * 1.3 * unit, -unit, 90 * side]} for side in (-1, 1)]
    starts += [{"start": [side * 1.9 * unit, 1.3 * unit, -90]} for side in (-1, 1)]
    return unit, Scenario(
        robot={"based_on": profile, "scan": "scan"},
        robots=starts[:count],
        arena=6 * unit,
        metres_per_unit=0.25,
        seconds_per_step=0.8,
        localization=localization,
        rejoin_within=3,
        without_world=without_world,
    )


def busy_floor(seed, profile, localization, count, without_world=0):
    unit, scenario = cramped(profile, localization, count, without_world)
    floor = Floor(seed, [(1.6j * unit, 0.1)], noise=0.001, like=scenario)
    floor.wait(0.5)
    for robot in floor.robots:
        wish(floor, robot, floor.dice.random())
    assert floor.start()
    floor.wait(0.8)
    return floor


def pick(options, amount):
    return options[min(int(amount * len(options)), len(options) - 1)]


def wish(floor, robot, amount):
    robot.wish = cmath.rect(1.2, amount * math.tau)


def pose_lies(floor, robot, amount):
    robot.source.tell(pick(["silent", "nan", "frozen", "frozen", "late", "restamped"], amount))


def pose_jumps(floor, robot, amount):
    """Motion capture takes another body for the robot."""
    if floor.scenario.localization == "pose" and robot.guard.pose(floor.now + UPTIME):
        if robot.pose.lie or floor.now < robot.suspended_until:
            return
        robot.offset = cmath.rect(1.0, amount * math.tau)
        floor.wait(0.6)
        robot.offset = 0j


def laser_lies(floor, robot, amount):
    robot.laser.tell(pick(["silent", "frozen", "late"], amount))


def amcl_dies(floor, robot, amount):
    robot.amcl.tell("silent")


def base_reboots(floor, robot, amount):
    if floor.scenario.localization != "amcl":  # the model's AMCL knows the truth whatever happens
        robot.reboot()


def drive_sticks(floor, robot, amount):
    robot.stuck = True


def network_fails(floor, robot, amount):
    link = pick([robot.up, robot.down], amount * 4 % 1)
    link.loss, link.delay = pick([(1.0, 0.0), (0.3, 0.0), (0.0, 0.2), (0.0, 2.0)], amount)


def network_splits(floor, robot, amount):
    """Into two groups, which may overlap."""
    everyone = ["world", *range(len(floor.robots))]
    floor.split(
        *(floor.dice.sample(everyone, floor.dice.randint(1, len(everyone))) for _ in range(2))
    )


def peer_link_fails(floor, robot, amount):
    link = floor.dice.choice(robot.from_peers)
    link.loss, link.delay = pick([(1.0, 0.0), (0.3, 0.0), (0.0, 0.2), (0.0, 2.0)], amount)


def world_is_lost(floor, robot, amount):
    floor.split(range(len(floor.robots)))


def rover_node_dies(floor, robot, amount):
    robot.rover_alive = False


def guard_hangs(floor, robot, amount):
    robot.suspended_until = floor.now + 5 * amount**2


def guard_restarts(floor, robot, amount):
    robot.suspended_until = math.inf
    floor.wait(0.6)
    for link in (robot.down, robot.pose, robot.odometry, robot.laser, *robot.from_peers):
        list(link.receive(floor.now))
    robot.start_guard(respawned=amount < 0.6)


def world_hangs(floor, robot, amount):
    floor.world_suspended_until = floor.now + 5 * amount**2


def world_restarts(floor, robot, amount):
    floor.start_world(respawned=amount < 0.6)


def is_pushed(floor, robot, amount):
    """While it stands still, and is in full view."""
    if robot.guard.localizer.doubt(floor.now + UPTIME) or robot.source.lie or robot.state.driving:
        return
    robot.rover_alive = False
    floor.wait(1.6)
    in_view = not robot.guard.localizer.doubt(floor.now + UPTIME)  # late poses may still queue
    if in_view and floor.gap(robot) > 0.16 and floor.now >= robot.suspended_until + 1.6:
        for _ in range(8):
            robot.shift(0.01, 0.0)
            floor.tick()
        robot.asked = False
    robot.rover_alive = True


def all_is_mended(floor, robot, amount):
    for each in floor.robots:
        for sensor in (each.pose, each.odometry, each.laser, each.amcl):
            sensor.tell(None)
        for link in (each.up, each.down, *each.from_peers):
            link.loss = link.delay = 0.0
        each.stuck, each.rover_alive = False, True


def operator_starts(floor, robot, amount):
    if floor.now >= floor.world_suspended_until:
        floor.release_estop()
        floor.tick()
        floor.start()


def operator_stops(floor, robot, amount):
    pick([floor.pause, floor.estop, robot.guard.take_out], amount)()


def operator_puts_back(floor, robot, amount):
    """A lost robot is carried to its mark, if that is free and the team stands still."""
    if floor.now < robot.suspended_until or not robot.put_back():
        return
    if floor.scenario.localization == "odom" and not robot.source.lie:
        floor.estop()
        floor.wait(2.1)
        before = robot.place, robot.heading
        robot.carry_to_mark()
        if floor.gap(robot) < 0.1 or robot.put_back(at_start=True):
            robot.place, robot.heading = before


MISHAPS = [
    *(pose_lies, pose_lies, pose_jumps, laser_lies, amcl_dies, base_reboots, drive_sticks),
    *(network_fails, rover_node_dies, guard_hangs, guard_restarts, world_hangs, world_restarts),
    *(is_pushed, operator_stops),
]
PARTITIONS = [network_splits, network_splits, peer_link_fails, network_fails, world_is_lost]
REMEDIES = [wish, all_is_mended, operator_starts, operator_puts_back]
