"""Parameters as ROS defines them, simulated time, and TF."""

import math
from pathlib import Path

import numpy as np
import pytest
import yaml
from lab import Lab, simulated_mission

from rover_coordination import Scenario
from rover_coordination.errors import InputError

pytest.importorskip("rover_coordination.msg")
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python


def ask(probe, node, kind, service, **fields):
    client = probe.node.create_client(kind, f"{node}/{service}")
    probe.until(client.service_is_ready)
    probe.spin(0.3)
    reply = client.call_async(kind.Request(**fields))
    probe.until(reply.done)
    return reply.result()


def dump(probe, node):
    names = ask(probe, node, ListParameters, "list_parameters").result.names
    values = ask(probe, node, GetParameters, "get_parameters", names=names).values
    return dict(zip(names, map(parameter_value_to_python, values), strict=True))


@pytest.mark.portable
def test_each_node_gets_its_own_section_and_answers_for_it(launcher, probe):
    own = {"/**": {"ros__parameters": {"rovers": 2, "arena": {"x": [0, 8], "y": [1, 9]}, "kp": 1}}}
    own["/elsewhere/world"] = {"ros__parameters": {"steps": 77}}
    nested = {"world": {"steps": 45, "autostart": False}, "rover_1": {"rover_timeout": 7}}
    own[launcher.namespace] = {node: {"ros__parameters": each} for node, each in nested.items()}
    Path("team.yaml").write_text(yaml.safe_dump(own))
    ros = ["--ros-args", "--params-file", "team.yaml"]
    launcher.nodes("world,simulator", *ros), launcher.nodes("rover_0", *ros)
    launcher.nodes("rover", *ros, "-p", "number:=1")
    found = {node: dump(probe, node) for node in ("world", "simulator", "rover_0", "rover_1")}
    assert [each["steps"] for each in found.values()] == [45, 3000, 3000, 3000]
    assert [each["rover_timeout"] for each in found.values()] == [20, 20, 20, 7]
    (about,) = ask(
        probe, "rover_1", DescribeParameters, "describe_parameters", names=["rovers"]
    ).descriptors
    assert about.read_only and about.description.startswith("Team size")
    change = [Parameter("rovers", value=3).to_parameter_msg()]
    assert (
        not ask(probe, "rover_1", SetParameters, "set_parameters", parameters=change)
        .results[0]
        .successful
    )
    Path("dump.yaml").write_text(yaml.safe_dump({"/a/world": {"ros__parameters": found["world"]}}))
    again = Scenario(fleet="dump.yaml")
    assert (again.steps, again.rovers, again.arena) == (45, 2, (0, 1, 8, 9))


def test_a_rover_of_a_large_team_serves_its_parameters_once_it_is_asked(launcher, probe):
    launcher.nodes("rover_0,rover_1", rovers=30)
    assert dump(probe, "rover_1")["rovers"] == 30
    services = dict(probe.node.get_service_names_and_types())
    assert f"/{launcher.namespace}/rover_0/get_parameters" not in services


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["-p", "roverz:=3"], "did you mean rovers"), (["--params-file", "nil"], "nil")],
)
def test_a_mistaken_parameter_is_named(launcher, words, cause):
    log = launcher.nodes("world", "--ros-args", *words).finish(2)
    assert cause in log and len(log.splitlines()) == 1


def test_a_parameter_file_is_a_fleet_too():
    sections = "/**: {ros__parameters: {rovers: 4}}\namcl: {ros__parameters: {alpha1: 0.2}}\n"
    Path("fleet.yaml").write_text(sections + "lab: {world: {ros__parameters: {steps: 90}}}")
    assert Scenario(fleet="fleet.yaml") == Scenario(rovers=4, steps=90)
    Path("fleet.yaml").write_text(
        "{a/world: {ros__parameters: {}}, b/world: {ros__parameters: {}}}"
    )
    with pytest.raises(InputError, match="several swarms"):
        Scenario(fleet="fleet.yaml")


def test_a_mission_follows_a_slow_clock_and_its_pause(launcher):
    result = simulated_mission(launcher, [(0, 0, 0)], 0.4, pause=3, steps=8, window=2)
    assert not result.scenario.events and result.G.shape == (1, 4)
    assert np.hypot(*np.diff(result.trace.rovers[:, 0, :2], axis=0).T).max() * 0.13 < 0.22 * 0.7


def test_swarms_share_no_clock_and_no_frame_but_map(launcher, probe):
    from nav_msgs.msg import Odometry

    poses = probe.collect(Odometry, "rover_0/odom")
    launcher.swarm(rovers=1, steps=10**5, speed=100)
    probe.until(lambda: poses)
    assert poses[0].child_frame_id == f"{launcher.namespace}/rover_0/base_link"
    clocks = probe.node.get_publishers_info_by_topic("/clock")
    assert probe.node.count_publishers("clock") == 1 and "simulator" not in [
        c.node_name for c in clocks
    ]


def test_real_robots_are_tied_to_the_map_unless_another_node_does_that(launcher, probe):
    tf2_msgs = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs is not installed")
    from geometry_msgs.msg import TransformStamped

    lab, prefixed = (
        Lab(launcher, [(-1, -1, 90), (1, 1, 0), (1, -1, 0)]),
        f"{launcher.namespace}/odom",
    )
    lab.base(0, tf="tf"), lab.base(1, tf="/tf", frame=prefixed), lab.base(2, tf="tf")
    owned = TransformStamped(child_frame_id="odom")
    owned.header.frame_id = "slam"
    owner = probe.node.create_publisher(tf2_msgs.TFMessage, "base_2/tf", 10)
    probe.node.create_timer(0.05, lambda: owner.publish(tf2_msgs.TFMessage(transforms=[owned])))
    heard = {t: probe.collect(tf2_msgs.TFMessage, t) for t in ("/tf", "base_0/tf", "base_2/tf")}
    lab.swarm()

    def on_map(topic):
        links = [each for message in heard[topic] for each in message.transforms]
        return {e.child_frame_id: e.transform for e in links if e.header.frame_id == "map"}

    probe.until(lambda: "odom" in on_map("base_0/tf") and prefixed in on_map("/tf"))
    probe.spin(1)
    first = on_map("base_0/tf")["odom"]
    assert (first.translation.x, first.rotation.z) == pytest.approx((-1, math.sqrt(0.5)))
    assert on_map("/tf")[f"{launcher.namespace}/rover_2/estimate"].translation.x == pytest.approx(1)
    assert not on_map("base_2/tf") and "odom" not in on_map("/tf")
