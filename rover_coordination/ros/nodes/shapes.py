"""Flat RViz markers. A place is x + iy in metres, and a colour is #RRGGBB."""

from functools import cache
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

INK, WHITE = "#222222", "#FFFFFF"
CIRCLE = np.exp(2j * np.pi * np.arange(21) / 20)


@cache
def _colour(code: str, alpha: float = 1.0) -> ColorRGBA:
    red, green, blue = (part / 255 for part in bytes.fromhex(code[1:]))
    return ColorRGBA(r=red, g=green, b=blue, a=alpha)


class Pen:
    """Draws at one height, so that what a higher pen draws is on top."""

    def __init__(self, height: float, frame: str = "map") -> None:
        self._height, self._frame = float(height), frame

    def _marker(self, kind: int, colour: str, alpha: float = 1.0, at: complex = 0j) -> Marker:
        marker = Marker(type=kind, color=_colour(colour, alpha))
        marker.header.frame_id = self._frame
        marker.pose.position = Point(x=float(at.real), y=float(at.imag), z=self._height)
        return marker

    def _through(self, kind: int, places: Any, colour: str, alpha: float = 1.0) -> Marker:
        marker = self._marker(kind, colour, alpha)
        marker.points = [Point(x=at.real, y=at.imag) for at in np.ravel(places + 0j).tolist()]
        return marker

    def lines(self, ends: Any, width: float, colour: str) -> Marker:
        """`ends` is (n, 2)."""
        marker = self._through(Marker.LINE_LIST, ends, colour)
        marker.scale.x = width
        return marker

    def path(self, places: Any, width: float, colour: str, alpha: float = 1.0) -> Marker:
        marker = self._through(Marker.LINE_STRIP, places, colour, alpha)
        marker.scale.x = width
        return marker

    def triangles(self, corners: Any, colours: list[str]) -> Marker:
        """`corners` is (n, 3), counter-clockwise."""
        marker = self._through(Marker.TRIANGLE_LIST, corners, WHITE)
        marker.colors = [_colour(colour) for colour in colours for _ in range(3)]
        marker.scale.x = marker.scale.y = marker.scale.z = 1.0
        return marker

    def disc(self, at: complex, width: float, colour: str, alpha: float = 1.0) -> Marker:
        marker = self.box(at, complex(width, width), colour, alpha)
        marker.type = Marker.CYLINDER
        return marker

    def box(self, at: complex, size: complex, colour: str, alpha: float = 1.0) -> Marker:
        marker = self._marker(Marker.CUBE, colour, alpha, at)
        marker.scale.x, marker.scale.y = float(size.real), float(size.imag)
        marker.scale.z = abs(self._height) / 100
        return marker

    def text(self, at: complex, text: str, height: float, colour: str = INK) -> Marker:
        """RViz's font has no check mark, and RViz does not scale a space, whose width is scale.x."""
        marker = self._marker(Marker.TEXT_VIEW_FACING, colour, 1.0, at)
        marker.text = text.replace("\N{CHECK MARK}", "(seen)")
        marker.scale.z, marker.scale.x = height, 0.4 * height
        return marker
