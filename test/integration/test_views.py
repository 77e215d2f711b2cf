import itertools
import math
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor
from swarm import rovers

from rover_coordination import Scenario, run
from rover_coordination.errors import InputError
from rover_coordination.results.folder import FILES
from rover_coordination.ros.launch import rviz
from rover_coordination.views.frame import STATES, curve_of, frame_of
from rover_coordination.views.layout import LETTER, legible
from rover_coordination.views.replay import replay


def shows(image, state):
    """Whether the map, which is the left half, has a state's colour."""
    pixels = np.asarray(image.convert("RGB"), int)[:, : image.width // 2]
    return (abs(pixels - ImageColor.getrgb(STATES[state])).sum(axis=2) < 12).any()


def test_the_summary_and_the_replay_show_who_is_broken():
    run(steps=90, faults="actuator", out="run")
    assert shows(Image.open("run/summary.png"), "actuator")
    assert rovers("replay", "run", "--frames", 12).returncode == 0
    animation = Image.open("run/replay.gif")
    assert (
        animation.n_frames == 12
        and shows(animation, "healthy")
        and not shows(animation, "actuator")
    )
    animation.seek(11)
    assert shows(animation, "actuator")
    assert "exists" in rovers("replay", "run").stderr


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_a_replay_can_be_an_mp4():
    run(steps=30, out="run")
    replay(Path("run"), Path("-odd name.mp4"), 10, 402, overwrite=False)
    probe = "ffprobe -v error -show_entries stream=nb_frames -of csv=p=0".split()  # noqa: SIM905
    assert subprocess.check_output([*probe, "./-odd name.mp4"], text=True).strip() == "10"


@pytest.mark.parametrize("name", FILES[:4])
@pytest.mark.parametrize("kept", [0, 0.5, None])
def test_a_damaged_run_folder_is_named(name, kept):
    run(rovers=3, steps=90, out="run")
    path = Path("run", name)
    content = path.read_bytes()
    path.unlink() if kept is None else path.write_bytes(
        content[: int(kept * len(content))] + b"\xff"
    )
    with pytest.raises(InputError, match=name):
        replay(Path("run"), None, 2, 200, overwrite=False)


@given(st.lists(st.floats(0, 100), max_size=1000))
def test_a_long_curve_is_thinned_and_keeps_its_mean(scores):
    curve = curve_of(np.array(scores), Scenario(steps=10**6))
    assert len(curve) <= 400
    assert np.diff(curve[:, 0], prepend=0) @ curve[:, 1] == pytest.approx(15 * sum(scores))


@settings(max_examples=15)
@given(st.integers(1, 12), st.integers(0, 29), st.sampled_from([0.01, 1000]))
def test_markers_obey_the_rules_of_rviz(size, index, sensor_range):
    """As in rviz_default_plugins: marker_common.cpp, and the classes under markers/."""
    pytest.importorskip("rover_coordination.msg")
    from visualization_msgs.msg import Marker

    from rover_coordination.ros.nodes.markers import Markers

    result = run(
        rovers=size, steps=30, faults="controller", sensor_range=sensor_range, poi_turnover=1
    )
    maker = Markers(result.scenario)
    first = maker.of(frame_of(result, 0)._replace(status="e-stopped"), "E-STOP")
    markers = maker.of(frame_of(result, index)._replace(poi_labels=["A \N{CHECK MARK}"] * 30))
    names = [(marker.ns, marker.id) for marker in markers]
    assert len(set(names)) == len(names) and ("", 0) not in names
    assert {(marker.ns, marker.id) for marker in first} <= set(names), "it would leave a ghost"
    for marker in (marker for marker in markers if marker.action == Marker.ADD):
        vectors, count = [marker.pose.position, marker.scale, *marker.points], len(marker.points)
        assert all(math.isfinite(each.x + each.y + each.z) for each in vectors)
        assert marker.header.frame_id == "map" and marker.pose.orientation.w == 1
        assert marker.color.a > 0 and len(marker.colors) in (0, count)
        solid = marker.scale.x * marker.scale.y * marker.scale.z > 0
        assert {
            Marker.CYLINDER: solid,
            Marker.CUBE: solid,
            Marker.TRIANGLE_LIST: solid and count and count % 3 == 0,
            Marker.LINE_LIST: marker.scale.x > 0 and count and count % 2 == 0,
            Marker.LINE_STRIP: marker.scale.x > 0 and count > 1,
            Marker.TEXT_VIEW_FACING: marker.scale.z > 0
            and marker.text.strip()
            and marker.text.isascii(),
        }[marker.type]


@pytest.mark.parametrize("screen", [(1366, 768), (3840, 1080), (1080, 1920)])
def test_rviz_is_aimed_at_the_swarm_and_fits_the_screen(screen):
    config = rviz.configuration(Scenario(arena={"x": [2, 6], "y": [0, 2]}, namespace="a"), screen)
    manager, window = config["Visualization Manager"], config["Window Geometry"]
    topics = re.findall(r": (/.*)", yaml.safe_dump(config))
    assert sorted(topics) == ["/a/clicked_point", "/a/markers", "/a/menus"]
    view, sides = manager["Views"]["Current"], (window["Width"], window["Height"])
    assert 0.7 < max(np.divide(sides, screen)) < 1
    for centre, span, pixels in zip((view["X"], view["Y"]), ([2, 6], [0, 2]), sides, strict=True):
        assert max(abs(np.subtract(span, centre))) * view["Scale"] < pixels / 2


@given(st.lists(st.complex_numbers(max_magnitude=9), max_size=40))
def test_labels_that_are_shown_never_overlap(places):
    shown = legible([("88", place) for place in places], 1.0)
    for one, other in itertools.combinations(itertools.compress(places, shown), 2):
        assert abs(one.real - other.real) > 2 * LETTER or abs(one.imag - other.imag) > 0.7
    assert shown[:1] == [True] * bool(places)


def test_a_held_robot_is_drawn_with_its_name_its_size_and_the_reason():
    pytest.importorskip("rover_coordination.msg")
    from rover_coordination.ros.nodes.markers import Markers

    frame = frame_of(run(rovers=5, steps=15, start="grid", world_size=30), 0)
    frame = frame._replace(holds=["", "no scan; check its lidar", "", "", ""])
    markers = Markers(Scenario(fleet="five_burgers")).of(frame)
    footprints = [each for each in markers if each.ns == "footprints"]
    assert [each.scale.x for each in footprints] == [0.21] * 5
    assert footprints[0].color == footprints[2].color != footprints[1].color
    assert {"tb3_0", "tb3_1\nno scan"} <= {each.text for each in markers}


def test_a_late_viewer_gets_the_whole_picture_and_changes_no_score(launcher, probe):
    from diagnostic_msgs.msg import DiagnosticArray
    from rover_coordination.msg import Evaluation, Snapshot
    from visualization_msgs.msg import MarkerArray

    world = {"rovers": 5, "steps": 500, "faults": "actuator", "fault_step": 20}
    swarm, scores = launcher.swarm(speed=60, **world), probe.collect(Evaluation, "world/evaluation")
    probe.until(lambda: scores and scores[-1].step >= 45)
    assert probe.call("pause").success
    topics = {"world/snapshot": Snapshot, "markers": MarkerArray, "/diagnostics": DiagnosticArray}
    snapshots, markers, diagnostics = (probe.collect(kind, topic) for topic, kind in topics.items())

    def own_statuses():
        return [
            each
            for array in diagnostics
            for each in array.status
            if launcher.namespace in each.name
        ]

    probe.until(lambda: snapshots and markers and own_statuses())
    offline, seen = run(out="offline", **world), snapshots[-1]
    assert (seen.status, list(seen.mark_steps), seen.conditions.count("actuator")) == (
        "paused",
        [20],
        3,
    )
    np.testing.assert_allclose(seen.curve[1::2], offline.G[0, : seen.step // 15], rtol=1e-6)
    np.testing.assert_array_equal(seen.rovers, offline.trace.rovers[seen.step - 1].ravel())
    assert sum(marker.ns == "pois" for marker in markers[-1].markers) == 30
    statuses = own_statuses()[:6]
    assert (
        len({each.name for each in statuses}) == 6
        and sum(each.level == each.WARN for each in statuses) == 3
    )
    assert probe.call("start").success
    swarm.finish()  # while the probe takes nothing, as a hung viewer would
    assert Path("live/scores.csv").read_text() == Path("offline/scores.csv").read_text()
    assert Path("live/summary.png").exists()


@pytest.mark.skipif(not find_spec("tf2_msgs"), reason="tf2_msgs is not installed")
def test_the_simulator_publishes_tf(launcher, probe):
    from tf2_msgs.msg import TFMessage

    launcher.swarm(rovers=2, speed=30)
    messages = probe.collect(TFMessage, "/tf")
    probe.until(lambda: messages)
    link = messages[0].transforms[1]
    rover = f"{launcher.namespace}/rover_1"
    assert (link.header.frame_id, link.child_frame_id) == (f"{rover}/odom", f"{rover}/base_link")


@pytest.mark.skipif(not find_spec("rqt_gui_py"), reason="rqt is not installed")
def test_the_rqt_panel_breaks_the_chosen_rover_and_adds_a_poi(launcher, probe, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    from python_qt_binding import QtCore, QtTest

    from rover_coordination.ros.tools.rqt_plugin import QtWidgets, SwarmPanel

    application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
    launcher.swarm(rovers=3, speed=30)
    panel = SwarmPanel(probe.node)

    def states():
        application.processEvents()
        return [panel.table.item(row, 2).text() for row in range(panel.table.rowCount())]

    probe.until(states)
    probe.spin(0.5)
    panel.table.selectRow(1)
    panel.buttons["Inject fault"].click()
    probe.until(lambda: states() == ["healthy", "actuator", "healthy"])
    panel.buttons["Clear faults"].click()
    probe.until(lambda: states() == ["healthy"] * 3)
    for label, count in (("Add POI", 31), ("Remove POI", 30)):
        panel.buttons[label].click()
        spot = QtCore.QPoint(panel.canvas.width() // 4, panel.canvas.height() // 2)
        QtTest.QTest.mouseClick(panel.canvas, QtCore.Qt.MouseButton.LeftButton, pos=spot)
        probe.until(lambda n=count: states() and len(panel._shown.pois) == 4 * n)
    panel.disconnect_from_ros()
