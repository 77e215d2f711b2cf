"""An operator steers a live swarm, and audits it afterwards."""

import os
import signal
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
from audit import assert_coverage_matches_trace, events
from swarm import rovers, wait_for

from rover_coordination import Scenario, run
from rover_coordination.results.folder import read_result
from rover_coordination.settings.poi_events import poi_event

msg = pytest.importorskip("rover_coordination.msg")


def test_added_and_removed_pois_replay_and_are_accounted_for(launcher, probe):
    from diagnostic_msgs.msg import DiagnosticArray
    from geometry_msgs.msg import Point, PointStamped
    from std_msgs.msg import Header

    swarm = launcher.swarm(rovers=3, pois=6, steps=3000, speed=40, neglected_after=5)
    seen = probe.collect(msg.Observation, "world/observation")
    diagnostics = probe.collect(DiagnosticArray, "/diagnostics")
    clicks = probe.publisher(PointStamped, "clicked_point")
    probe.until(lambda: seen and seen[-1].step > 10)
    for frame, x in (("=odom", 5.0), ("map", 99.0), ("map", 5.0)):
        clicks.publish(PointStamped(header=Header(frame_id=frame), point=Point(x=x, y=60.0)))
    probe.until(lambda: len(seen[-1].poi_x) == 7)
    here = {"namespace": launcher.namespace}
    assert rovers("control", "add_poi", x=70, y=2.5, value=9, **here).stdout == "added POI 7\n"
    assert rovers("control", "remove_poi", poi=2, **here).stdout == "removed POI 2\n"
    probe.until(lambda: seen[-1].poi_value[2] == 0)
    statuses = [each for array in diagnostics for each in array.status]
    assert any(
        each.name == f"{launcher.namespace}/coverage" and each.level == each.WARN and each.values
        for each in statuses
    )
    step = seen[-1].step
    probe.until(lambda: seen[-1].step > step + 45)
    swarm.signal()
    swarm.finish()

    live, again = read_result("live"), run("live", out="again")
    assert Path("again/scores.csv").read_text().startswith(Path("live/scores.csv").read_text())
    np.testing.assert_array_equal(live.trace.pois, again.trace.pois[: len(live.trace.pois)])
    assert_coverage_matches_trace("live")
    assert [(row["event"], row["detail"][:22]) for row in events("live")] == [
        ("launch", "3 rovers, 3000 steps"),
        ("start", "autostart"),
        *[("refusal", "add_poi; clicked_point")] * 2,
        ("add_poi", "6 5.0 60.0 4.0; clicke"),
        ("add_poi", "7 70.0 2.5 9.0; servic"),
        ("remove_poi", "2; service"),
        ("end", "stopped by Ctrl-C or a"),
    ]


def test_the_menus_of_rviz_act_and_their_events_are_on_disk_after_a_kill(launcher, probe):
    from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
    from visualization_msgs.msg import InteractiveMarkerUpdate
    from visualization_msgs.srv import GetInteractiveMarkers

    swarm = launcher.swarm(rovers=2, speed=30, faults="sensor", fault_step=0, fault_fraction=1)
    updates = probe.collect(InteractiveMarkerUpdate, "menus/update")
    clicks = probe.publisher(Feedback, "menus/feedback")
    listed = probe.call("menus/get_interactive_markers", GetInteractiveMarkers).markers
    entries = {each.title: (menu.name, each.id) for menu in listed for each in menu.menu_entries}
    probe.until(lambda: updates[1:] and updates[-1].poses)
    for title in ("Break rover 1: dead", "Take rover 0 out", "Mend rover 1", "Remove POI 3"):
        name, entry = entries[title]
        clicks.publish(
            Feedback(marker_name=name, menu_entry_id=entry, event_type=Feedback.MENU_SELECT)
        )
    probe.until(lambda: any(update.erases == ["poi_3"] for update in updates))
    clicks.publish(Feedback(marker_name="estop", event_type=Feedback.MOUSE_DOWN))
    probe.until(lambda: "e-stop" in swarm.log)
    probe.spin(0.2)
    swarm.signal(signal.SIGKILL)
    assert set(np.diff([update.seq_num for update in updates])) == {1}
    rows = [(row["rover"], row["event"], row["detail"]) for row in events("live")]
    assert rows[1] == ("1", "fault", "sensor; planned in the scenario")
    assert rows[4:] == [
        ("1", "fault", "dead; RViz"),
        ("0", "fault", "absent; RViz"),
        ("1", "mend", "dead; RViz"),
        ("1", "mend", "sensor; RViz"),
        ("", "remove_poi", "3; RViz"),
        ("", "estop", "asked for in RViz"),
    ]


@pytest.mark.skipif(not find_library("X11"), reason="libX11, which RViz needs, is not installed")
def test_the_viewer_outlives_the_run_but_not_ctrl_c(launcher):
    """Any program that stays open does for RViz here."""
    Path("rviz2").write_text("#!/bin/sh\nexec sleep 1000\n")
    Path("rviz2").chmod(0o755)
    environment = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "DISPLAY": "none"}
    swarm = launcher.swarm(environment, rovers=1, steps=15, rviz=True)
    wait_for(lambda: "Close RViz" in swarm.log)
    assert swarm.child("sleep") and not swarm.child("nodes") and read_result("live").G.size
    swarm.process.send_signal(signal.SIGINT)
    swarm.finish()
    assert not swarm.survivors()


def test_added_pois_and_their_coverage_survive_a_resume():
    from rover_coordination.ros.nodes.live_run import LiveRun

    scenario = Scenario(backend="real", robot="turtlebot3_burger", rovers=2, steps=60, out="live")

    def advance(task, until):
        while task.step < until:
            task.end_step({})

    first = LiveRun(scenario.replace(poi_turnover=0.5))
    for step, number, place in ((5, 2, (1, 1, 7)), (9, 0, None), (9, 3, (0, 1, 2)), (20, 3, None)):
        advance(first.task, step)
        first.task.happen(poi_event(step, number, place))
    advance(first.task, 31)
    first.saver()(Path("live"))
    first.checkpointer()()
    first.output.close()
    second = LiveRun(scenario.replace(poi_turnover=0.5))
    for each, folder in ((first, Path("unbroken")), (second, Path("live"))):
        advance(each.task, 60)
        folder.mkdir(exist_ok=True)
        each.saver()(folder)
    for name in ("scores.csv", "coverage.csv", "scenario.yaml"):
        assert Path("live", name).read_text() == Path("unbroken", name).read_text()
    assert_coverage_matches_trace("live")
