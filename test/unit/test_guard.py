"""The guard's decisions, against model bases on a clock of the test's own.

Every tick of a `Floor` asserts that no robot is outside the fence, touches anything or moves unasked.
"""

import itertools
import math

import pytest
from driving import driving
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from mishaps import LOCALIZATIONS, MISHAPS, PARTITIONS, PROFILES, REMEDIES, busy_floor, wish
from model import TICK, drive_honestly


class GuardedFloor(RuleBasedStateMachine):
    @initialize(
        profile=st.sampled_from(PROFILES),
        source=st.sampled_from(LOCALIZATIONS),
        count=st.integers(1, 2),
        seed=st.integers(0, 99),
    )
    def lay_out(self, profile, source, count, seed):
        self.floor = busy_floor(seed, profile, source, count)

    @rule(
        event=st.sampled_from(MISHAPS + REMEDIES * 4),
        number=st.integers(0, 1),
        amount=st.floats(0, 1),
        seconds=st.floats(0, 2),
    )
    def befall(self, event, number, amount, seconds):
        event(self.floor, self.floor.robots[number % len(self.floor.robots)], amount)
        self.floor.wait(seconds)


TestNoSequenceOfMishapsBreaksAPromise = GuardedFloor.TestCase
TestNoSequenceOfMishapsBreaksAPromise.settings = settings(max_examples=150, stateful_step_count=15)


class FloorWithoutWorld(GuardedFloor):
    """With `without_world`, and a network that splits in any way."""

    @initialize(
        profile=st.sampled_from(["turtlebot3_burger", "holonomic", "jackal"]),
        source=st.sampled_from(LOCALIZATIONS),
        count=st.integers(2, 4),
        seed=st.integers(0, 99),
    )
    def lay_out(self, profile, source, count, seed):
        self.floor = busy_floor(seed, profile, source, count, without_world=6)

    @rule(event=st.sampled_from(PARTITIONS), number=st.integers(0, 3), amount=st.floats(0, 1))
    def part(self, event, number, amount):
        self.befall(event, number, amount, 0.6)
        for robot in self.floor.robots:
            wish(self.floor, robot, self.floor.dice.random())
        self.floor.wait(1.5)


TestNoPartitionBreaksAPromise = FloorWithoutWorld.TestCase
TestNoPartitionBreaksAPromise.settings = settings(max_examples=15, stateful_step_count=8)


@pytest.mark.parametrize(
    ("profile", "localization"), [*zip(PROFILES, itertools.cycle(LOCALIZATIONS))]
)
def test_an_honest_robot_is_never_held(profile, localization):
    holds, metres = drive_honestly(profile, localization, 120, seed=0)
    assert not holds and metres > 5


@pytest.mark.parametrize(
    "wish", [complex(math.nan, 0), complex(math.inf, 0), 0j, 1.7e308 + 1.7e308j]
)
def test_a_senseless_move_stops_the_base(wish):
    floor, robot = driving()
    robot.wish = wish
    floor.wait(1)
    assert not any(robot.command)


@pytest.mark.parametrize("profile", PROFILES)
def test_commands_keep_to_the_accelerations_and_a_stop_is_immediate(profile):
    floor, robot = driving(robot=profile, arena=20, seconds=2.5)
    limits = robot.profile.acceleration * TICK + 1e-9, robot.profile.turn_acceleration * TICK + 1e-9
    for tick in range(235):
        before, robot.wish = robot.command, (0.6j, -0.6, 0, 0.6)[tick // 30 % 4]
        floor.tick()
        assert all(
            abs(a - b) <= most for a, b, most in zip(before, robot.command, limits, strict=True)
        )
    floor.estop()
    floor.tick()
    assert any(before) and not any(robot.command)


def test_steps_keep_to_the_clock_while_health_flickers():
    floor, robot = driving(arena=40)
    first, driven = floor.step, 0
    for tick in range(1200):
        robot.odometry.tell("nan" if tick % 4 == 0 else None)
        floor.tick()
        driven += TICK * robot.state.driving
    assert floor.step - first == pytest.approx(driven / 0.6, abs=1) and driven > 30
