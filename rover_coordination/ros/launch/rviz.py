"""The shipped RViz configuration, aimed at one swarm."""

import ctypes
import shutil
from pathlib import Path
from typing import Any

import yaml

from rover_coordination.errors import InputError
from rover_coordination.paths import CONFIG
from rover_coordination.results.files import write_text
from rover_coordination.ros.process.terminal import has_display
from rover_coordination.settings.groups import LiveSettings
from rover_coordination.settings.registry import PHYSICS
from rover_coordination.views.layout import Layout

SCREEN_SHARE, WIDEST = 0.9, 1.7  # of the window; several monitors count as one wide screen
FRAME_PIXELS = 390, 110  # what RViz's panel and bars take of the window's width and height
LINGERING = "The run is over. Close RViz, or press Ctrl-C, to end this command."


def wanted(scenario: LiveSettings) -> bool:
    possible = bool(shutil.which("rviz2")) and has_display()
    if scenario.rviz and not possible:
        raise InputError(
            "rviz:=true needs the rviz2 program and a display; `rovers watch` needs no RViz"
        )
    return possible and scenario.rviz is not False


def screen_size() -> tuple[int, int]:
    """In pixels. RViz draws through X, also under Wayland."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if not (display := ctypes.c_void_p(x11.XOpenDisplay(None))):
        return 1280, 720  # RViz will say that it has no display
    size = x11.XDisplayWidth(display, 0), x11.XDisplayHeight(display, 0)
    x11.XCloseDisplay(display)
    return size


def configuration(scenario: LiveSettings, screen: tuple[int, int]) -> Any:
    """Its topics are relative to the swarm's namespace, and its view fills the window."""
    text, prefix = (CONFIG / "swarm.rviz").read_text(), f"/{scenario.namespace}".rstrip("/")
    config, view = yaml.safe_load(text.replace(": /", f": {prefix}/")), Layout(scenario.floor).view
    room = min(screen[0], WIDEST * screen[1]), screen[1]
    sides = list(zip(room, FRAME_PIXELS, view.size, strict=True))
    scale = min((SCREEN_SHARE * pixels - frame) / metres for pixels, frame, metres in sides)
    width, height = (round(scale * metres + frame) for _, frame, metres in sides)
    config["Window Geometry"] = {"Width": width, "Height": height}
    centre = {"X": (view.left + view.right) / 2, "Y": (view.bottom + view.top) / 2}
    manager = config["Visualization Manager"]
    manager["Displays"] = [
        each for each in manager["Displays"] if scenario.map or each["Name"] != "Map"
    ]
    manager["Views"]["Current"] |= {"Scale": scale, **centre}
    return config


def command(scenario: LiveSettings, folder: Path) -> list[str]:
    path = folder / ".rovers.rviz"  # a name that no file of the user's has
    write_text(path, yaml.safe_dump(configuration(scenario, screen_size())))
    simulated = scenario.backend in ("sim", *PHYSICS)
    time = ["-p", f"use_sim_time:={str(simulated or scenario.use_sim_time).lower()}"]
    return ["rviz2", "-d", str(path), "--ros-args", *time, *["-r", "/clock:=clock"] * simulated]
