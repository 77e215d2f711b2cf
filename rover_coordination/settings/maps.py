"""Reads a map as Nav2's map server does: a YAML file that names an image."""

import hashlib
import io
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from rover_coordination.errors import InputError
from rover_coordination.settings import values
from rover_coordination.settings.files import locate, read_yaml, shipped
from rover_coordination.settings.values import Kind, number, text

MOST_CELLS = 4000  # along each side
FREE, OCCUPIED, UNKNOWN = 0, 100, -1
KEPT_MAP = "map.yaml"  # its name in a run folder

_FIELDS = {
    "image": text,
    "mode": values.choice("trinary", "scale", "raw").parse,
    "resolution": number(1e-3, 100).parse,
    "origin": lambda name, value: values.numbers(name, value, values.COORDINATE, 3, 3),
    "negate": values.SWITCH.parse,
    "occupied_thresh": number(0, 1).parse,
    "free_thresh": number(0, 1).parse,
}


@dataclass(frozen=True)
class Map:
    """Two maps are equal if their files say the same, wherever those are."""

    path: Path = field(compare=False)
    image: Path = field(compare=False)
    content: bytes = field(repr=False)  # of the image
    resolution: float  # metres per cell
    origin: tuple[float, float, float]  # x, y and yaw of the image's lower left corner
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: str = "trinary"

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def pixels(self) -> Any:
        """Grey levels, and whether each is opaque. Row 0 is the bottom of the image."""
        import numpy as np  # slow to import, like Pillow
        from PIL import Image

        try:
            with Image.open(io.BytesIO(self.content)) as image:
                if image.mode.startswith("I"):  # 16 bits
                    return (np.asarray(image)[::-1] // 257).astype(np.uint8), np.True_
                both = np.asarray(image.convert("LA"))[::-1]
        except (OSError, ValueError, SyntaxError) as error:  # Pillow uses all three
            raise InputError(f"the map's image {self.image} is damaged: {error}") from None
        return both[..., 0], both[..., 1] == 255

    @cached_property
    def occupancy(self) -> Any:
        """Per cell, from 0 to 100 or else UNKNOWN, as in a nav_msgs/OccupancyGrid."""
        import numpy as np

        (grey, opaque), levels = self.pixels, np.arange(256, dtype=np.float32)
        if self.mode == "raw":
            return np.where(levels <= OCCUPIED, levels, UNKNOWN).astype(np.int8)[grey]
        chance = levels / np.float32(255)
        chance = chance if self.negate else np.float32(1) - chance
        free, occupied = np.float32(self.free_thresh), np.float32(self.occupied_thresh)
        scaled = np.floor((chance - free) / (occupied - free) * OCCUPIED + 0.5)
        between = scaled if self.mode == "scale" else UNKNOWN
        table = np.select([chance <= free, chance >= occupied], [FREE, OCCUPIED], between)
        return np.where(opaque, table.astype(np.int8)[grey], np.int8(UNKNOWN))

    @property
    def free(self) -> Any:
        """Unknown cells are blocked, and so are those that are neither free nor occupied."""
        most = OCCUPIED * self.free_thresh if self.mode == "raw" else FREE
        return (self.occupancy >= FREE) & (self.occupancy <= most)

    def files(self) -> dict[str, bytes]:
        """A copy of the map, by file name."""
        image = f"map{self.image.suffix.lower()}"
        fields = {name: getattr(self, name) for name in _FIELDS}
        fields |= {"image": image, "origin": list(self.origin), "negate": int(self.negate)}
        listing = yaml.safe_dump(fields, sort_keys=False, default_flow_style=None)
        return {KEPT_MAP: listing.encode(), image: self.content}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(self.files().values())).hexdigest()


def _read_image(path: Path) -> bytes:
    """Its header is checked before the rest is read."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if max(image.size) <= MOST_CELLS:
                return path.read_bytes()
    except Image.DecompressionBombError:
        pass
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a PGM or PNG image"
        raise InputError(f"cannot read its image {path}: {cause}") from None
    raise InputError(f"its image {path} is larger than {MOST_CELLS:,} cells along a side")


def _map(name: str, value: Any) -> Map | None:
    if isinstance(value, Map):
        return value
    if text(name, value).lower() in ("", "none"):
        return None
    path = locate(name, text(name, value), "maps")
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise InputError(f"map must be the YAML file that names the image, not {path} itself")
    content = read_yaml(path)
    try:
        if isinstance(content, Mapping):  # other tools add fields of their own
            content = {key: each for key, each in content.items() if str(key).lower() in _FIELDS}
        given = values.entries("map field", content, _FIELDS, [f for f in _FIELDS if f != "mode"])
        fields = {key: _FIELDS[key](key, typed) for key, typed in given.items()}
        if fields["free_thresh"] >= fields["occupied_thresh"]:
            raise InputError("free_thresh must be less than occupied_thresh")
        image = path.parent / fields.pop("image").replace("\\", "/")
        return Map(path, image, _read_image(image), **fields)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


MAP = Kind(_map, f"{', '.join(shipped('maps'))}, or the YAML file of a Nav2 map", str)
