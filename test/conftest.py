import itertools
import os

import hypothesis
import pytest
from swarm import Launcher, Probe

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 40)
_namespaces = (f"test_{os.getpid()}_{number}" for number in itertools.count())


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))


@pytest.fixture
def namespace():
    pytest.importorskip("rclpy")
    pytest.importorskip("rover_coordination.msg")
    return next(_namespaces)


@pytest.fixture
def launcher(namespace, tmp_path):
    launcher = Launcher(namespace, tmp_path)
    yield launcher
    launcher.kill_all()


@pytest.fixture
def probe(namespace):
    probe = Probe(namespace)
    yield probe
    probe.close()


@pytest.fixture
def processes(tmp_path):
    """A launcher for commands that need no ROS."""
    launcher = Launcher("", tmp_path)
    yield launcher
    launcher.kill_all()
