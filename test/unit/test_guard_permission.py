"""When the guard lets a robot move: starts, holds, respawns and e-stops."""

import threading
from pathlib import Path

import pytest
from driving import driving, moves_within
from model import TICK

from rover_coordination.safety import memory
from rover_coordination.safety.guard import Memory
from rover_coordination.safety.timing import Wakefulness


def test_a_start_that_was_on_its_way_while_a_robot_was_pushed_does_not_count():
    floor, robot = driving(localization="pose")
    robot.down.delay = 3.0
    floor.wait(0.2)
    floor.start()
    floor.tick()
    robot.down.delay = 0.0
    floor.wait(2)
    for _ in range(10):
        robot.shift(-0.01, 0)
        floor.tick()
    assert not moves_within(floor, robot, 3)
    assert floor.start() and moves_within(floor, robot, 2)


def test_a_respawned_guard_whose_robot_is_pushed_before_it_finds_the_world_stands():
    floor, robot = driving(localization="pose")
    floor.world_suspended_until = floor.now + 3
    floor.wait(1)
    robot.start_guard(respawned=True)
    floor.wait(1)
    for _ in range(7):
        robot.shift(-0.01, 0)
        floor.tick()
    assert not moves_within(floor, robot, 3)


@pytest.mark.parametrize(("seconds", "rejoins"), [(9, True), (11, False), (70, False)])
@pytest.mark.parametrize("cause", ["world", "guard", "pose", "uplink", "respawn"])
def test_a_robot_rejoins_by_itself_only_after_a_short_hold(cause, seconds, rejoins):
    floor, robot = driving()
    floor.world_suspended_until = (floor.now + seconds) * (cause == "world")
    robot.suspended_until = (floor.now + seconds) * (cause in ("guard", "respawn"))
    robot.odometry.tell("silent" if cause == "pose" else None)
    robot.up.loss = cause == "uplink"
    floor.wait(seconds - TICK)
    robot.up.loss = robot.odometry.lie = None
    if cause == "respawn":
        list(robot.odometry.receive(floor.now))
        robot.start_guard(respawned=True)
    assert moves_within(floor, robot, 3) == rejoins
    if not rejoins:
        assert "since it stood for over 10 s" in robot.condition
        assert floor.start() and moves_within(floor, robot, 2)


@pytest.mark.parametrize("unseen", [False, True])
def test_a_robot_that_was_moved_waits_to_be_asked(unseen):
    floor, robot = driving(localization="pose")
    robot.rover_alive = False
    floor.wait(2)
    robot.pose.tell("silent" if unseen else None)
    for _ in range(10):
        robot.shift(-0.01, 0)
        floor.tick()
    robot.pose.lie, robot.rover_alive = None, True
    assert (
        not moves_within(floor, robot, 3) and "moved when it should have stood" in robot.condition
    )
    assert not robot.put_back() and moves_within(floor, robot, 2)


@pytest.mark.parametrize("relaunched", ["world", "guard"])
def test_a_relaunch_waits_for_start(relaunched):
    floor, robot = driving()
    floor.start_world() if relaunched == "world" else robot.start_guard()
    floor.wait(1)
    assert not moves_within(floor, robot, 5) and robot.condition == "waiting for start"


def test_a_world_that_wrongly_believes_that_it_runs_moves_nothing():
    """As when a full disk kept a pause from its checkpoint."""
    floor, robot = driving()
    floor.pause()
    floor.wait(1)
    floor.running = True
    floor.start_world(respawned=True)
    assert not moves_within(floor, robot, 5)


def test_a_start_that_was_held_up_is_not_obeyed():
    floor, robot = driving()
    floor.pause()
    floor.wait(1)
    floor.start()
    robot.down.delay = 15
    floor.wait(14)
    robot.down.delay = 0
    assert not moves_within(floor, robot, 20)
    awake = Wakefulness(0.0)
    assert not awake.refusal(0.05) and awake.refusal(70)
    awake.tick(70)
    assert awake.refusal(70.05)


def test_an_old_release_does_not_undo_a_new_estop():
    floor, robot = driving()
    floor.estop()
    floor.wait(0.5)
    floor.release_estop()
    floor.wait(0.5)
    assert floor.start() and moves_within(floor, robot, 2)
    robot.up.loss = 1
    robot.guard.estop()
    floor.wait(0.5)
    robot.start_guard(respawned=True)
    floor.wait(0.5)
    assert robot.condition == "e-stopped"


def test_a_damaged_memory_counts_as_an_estop():
    Path("guard.npz").write_text("half a file")
    assert memory.recall(Path("guard.npz")).latch


def test_a_disk_that_hangs_does_not_hold_the_guard_up(monkeypatch):
    freed, write = threading.Event(), memory.write_arrays
    monkeypatch.setattr(memory, "write_arrays", lambda *a, **k: freed.wait(20) and write(*a, **k))
    file = memory.MemoryFile(Path("guard.npz"))
    for latch in (1, 2):
        file.keep(Memory(latch))
    assert not Path("guard.npz").exists()
    freed.set()
    file.keep(Memory(3, "taken out", "run", (1.0, 2.0, 3.0)), last=True)
    assert memory.recall(Path("guard.npz")) == Memory(3, "taken out", "run", (1, 2, 3))
