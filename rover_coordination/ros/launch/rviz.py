"""The shipped RViz configuration, aimed at one swarm."""

import shutil
from pathlib import Path

import yaml

from rover_coordination.errors import InputError
from rover_coordination.paths import CONFIG
from rover_coordination.results.files import write_text
from rover_coordination.ros.process.terminal import has_display
from rover_coordination.settings.groups import LiveSettings

VIEW_PIXELS = 640


def wanted(scenario: LiveSettings) -> bool:
    possible = bool(shutil.which("rviz2")) and has_display()
    if scenario.rviz and not possible:
        raise InputError(
            "rviz:=true needs the rviz2 program and a display; `rovers watch` needs no RViz"
        )
    return possible and scenario.rviz is not False


def command(scenario: LiveSettings, folder: Path) -> list[str]:
    config = yaml.safe_load((CONFIG / "swarm.rviz").read_bytes())
    manager = config["Visualization Manager"]
    manager["Displays"][0]["Topic"]["Value"] = f"/{scenario.namespace}/markers".replace("//", "/")
    (x, y, _, _), (width, height) = scenario.floor, scenario.floor.size
    manager["Views"]["Current"] |= {
        "X": x + width / 2,
        "Y": y + height / 2,
        "Scale": VIEW_PIXELS / max(width, height),
    }
    path = folder / ".rovers.rviz"  # a name that no file of the user's has
    write_text(path, yaml.safe_dump(config))
    simulated = scenario.backend == "sim"
    time = ["-p", f"use_sim_time:={str(simulated or scenario.use_sim_time).lower()}"]
    return ["rviz2", "-d", str(path), "--ros-args", *time, *["-r", "/clock:=clock"] * simulated]
