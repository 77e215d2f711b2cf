"""A physics simulator in the place of real bases, under the real backend's nodes."""

import os
import shutil
from functools import cache
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.physics.scene import check_starts
from rover_coordination.ros.backends.real import Real, needs_brake
from rover_coordination.ros.process.terminal import has_display


class Physics(Real):
    """All nodes share one process, in which simulated time goes on only when they have acted."""

    guarded = False

    def processes(self, part: str, number: int) -> dict[str, list[str]]:
        self.check_installed()
        check_starts(self.scenario)
        scenario, team = self.scenario, range(self.scenario.rovers)
        nodes = [f"{kind}_{n}" for kind in ("rover", "guard") for n in team]
        nodes += [f"brake_{n}" for n in team if needs_brake(scenario, n)]
        return {"world": ["world", *nodes, "simulator"]}

    def check_installed(self) -> None:
        raise NotImplementedError

    def create_simulator(self) -> Any:
        raise NotImplementedError

    def create_node(self, kind: str, number: int) -> Any:
        _enter_simulation()
        if kind == "world":
            from rover_coordination.ros.backends.physics.world import Witness, WorldNode

            return WorldNode(self.scenario, Witness)
        return self.create_simulator() if kind == "simulator" else super().create_node(kind, number)


@cache
def _enter_simulation() -> TemporaryDirectory[str]:
    """Its guards must neither read nor write what real ones remember, such as an e-stop."""
    from rover_coordination.ros.nodes.node import SwarmNode
    from rover_coordination.ros.nodes.sim_time import SimClock

    SwarmNode.sim_time, home = SimClock(), TemporaryDirectory(prefix="rovers-")
    os.environ["ROS_HOME"] = home.name
    return home


class Mujoco(Physics):
    def check_installed(self) -> None:
        if not find_spec("mujoco"):
            raise InputError("backend:=mujoco needs the `physics` extra, or `pip install mujoco`")

    def create_simulator(self) -> Any:
        from rover_coordination.ros.backends.physics.mujoco import MujocoNode

        return MujocoNode(self.scenario)


class Gazebo(Physics):
    def check_installed(self) -> None:
        if not (shutil.which("gz") and find_spec("ros_gz_interfaces")):
            raise InputError(
                "backend:=gazebo needs Gazebo Harmonic or later and ros_gz: install "
                "ros-$ROS_DISTRO-ros-gz and source ROS again, or use backend:=mujoco"
            )
        if self.scenario.gui and not has_display():
            raise InputError("gui:=true needs a display")

    def create_simulator(self) -> Any:
        from rover_coordination.ros.backends.physics.gazebo import GazeboNode

        return GazeboNode(self.scenario)
