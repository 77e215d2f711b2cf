"""Where most tests of the guard begin, and what they ask of a model robot."""

from model import Floor


def driving(seconds=1.5, **settings):
    """A Burger on its way to the fence, 2 m ahead."""
    floor = Floor(**{"arena": 4, "metres_per_unit": 0.13, "seconds_per_step": 0.6} | settings)
    robot = floor.robots[0]
    robot.wish = 0.6 + 0.01j
    floor.wait(0.5)
    assert floor.start()
    floor.wait(seconds)
    assert robot.command.speed.real > 0.2
    return floor, robot


def moves_within(floor, robot, seconds):
    before = robot.travelled
    floor.wait(seconds)
    return robot.travelled - before > 0.05
