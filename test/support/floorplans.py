"""Rooms made of boxes: as map files, and by plain geometry. Shares no code with the package.

A box is (left, bottom, right, top) in metres.
"""

import cmath
import math

import numpy as np

FIELDS = {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}


def write_map(folder, pixels, name="room.pgm", resolution=0.05, origin=(0, 0, 0), **fields):
    """Row 0 of `pixels` is the top of the image."""
    from PIL import Image  # which a stand-in base has no use for

    Image.fromarray(np.asarray(pixels, np.uint8)).save(folder / name)
    fields = {"image": name, "resolution": resolution, "origin": list(origin)} | FIELDS | fields
    (folder / "room.yaml").write_text("".join(f"{key}: {value}\n" for key, value in fields.items()))
    return folder / "room.yaml"


def outer_walls(width, height):
    across = [(-0.1, y, width + 0.1, y + 0.1) for y in (-0.1, height)]
    return across + [(x, 0, x + 0.1, height) for x in (-0.1, width)]


def write_room(folder, width, height, boxes=()):
    """With its lower left inner corner at the origin."""
    pixels = np.full((round(height * 20) + 4, round(width * 20) + 4), 254)
    for box in (*outer_walls(width, height), *boxes):
        left, bottom, right, top = (round(side * 20) + 2 for side in box)
        pixels[bottom:top, left:right] = 0
    return write_map(folder, pixels[::-1], origin=(-0.1, -0.1, 0))


def first_hits(boxes, start, ways):
    """Per way, the multiple of it at which a ray first meets a box, or inf."""
    boxes, ways = np.reshape(boxes, (-1, 4, 1)), np.atleast_1d(ways)
    with np.errstate(all="ignore"):
        x, y = (boxes[:, ::2] - start.real) / ways.real, (boxes[:, 1::2] - start.imag) / ways.imag
    enter, leave = np.maximum(x.min(1), y.min(1)), np.minimum(x.max(1), y.max(1))
    return np.where((enter < leave) & (leave > 0), enter, math.inf).min(axis=0, initial=math.inf)


def scan(boxes, place, heading, beams=120, reach=3.5):
    """The range of each beam, or inf."""
    ways = np.exp(1j * math.tau * np.arange(beams) / beams)
    ranges = first_hits(boxes, place, ways * cmath.rect(1, heading))
    return np.where(ranges <= reach, ranges, math.inf)


def gap(boxes, x, y):
    """From a point to the nearest box."""
    left, bottom, right, top = np.transpose(boxes)
    return np.hypot(np.clip(x, left, right) - x, np.clip(y, bottom, top) - y).min()
