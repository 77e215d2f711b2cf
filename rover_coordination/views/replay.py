"""`rovers replay`: a run folder as a GIF or an MP4."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageColor

from rover_coordination.errors import InputError
from rover_coordination.progress import Progress
from rover_coordination.results.files import replacing
from rover_coordination.results.folder import read_result
from rover_coordination.results.result import Result
from rover_coordination.views.frame import ALARM_COLOUR, POI_COLOUR, STATES, frame_of
from rover_coordination.views.picture import offscreen

FRAMES_PER_SECOND = 20
MOST_GIF_PIXELS = 1_000_000_000  # Pillow holds a whole GIF in memory


def replay(folder: Path, to: Path | None, frames: int, width: int, overwrite: bool) -> Path:
    to = to or folder / "replay.gif"
    write = {".gif": _write_gif, ".mp4": _write_mp4}.get(to.suffix.lower())
    if write is None:
        raise InputError(f"{to} must end in .gif or .mp4")
    result = read_result(folder)
    if to.exists() and not overwrite:
        raise InputError(f"{to} exists; choose another --to, or add --overwrite")
    stored = len(result.trace.rovers)
    if not stored:
        raise InputError(f"the run in {folder} ended before its first step")
    indices = np.linspace(0, stored - 1, min(frames, stored)).round().astype(int).tolist()
    if write is _write_gif and len(indices) * width * width // 2 > MOST_GIF_PIXELS:
        raise InputError("that is too large for a GIF; use fewer --frames, less --width, or .mp4")
    with replacing(to) as file:
        write(file, _images(result, indices, width // 4 * 4))
    return to


def _images(result: Result, indices: list[int], width: int) -> Iterator[Image.Image]:
    picture = offscreen(width)
    with closing(Progress(len(indices), "frames")) as progress:
        for done, index in enumerate(indices):
            picture.paint(frame_of(result, index))
            progress.show(done)
            yield Image.fromarray(picture.image())


def _write_gif(file: IO[bytes], images: Iterator[Image.Image]) -> None:
    """One palette, of each ink fading into white, keeps colours steady and the file small."""
    names = *STATES.values(), POI_COLOUR, ALARM_COLOUR, "black"
    inks = np.array([ImageColor.getrgb(name) for name in names])
    shades = 255 + np.multiply.outer([1, 0.8, 0.55, 0.35, 0.15], inks - 255)
    palette = Image.new("P", (1, 1))
    palette.putpalette([255, 255, 255, *shades.astype(int).ravel().tolist()])
    indexed = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    duration = 1000 // FRAMES_PER_SECOND
    next(indexed).save(
        file, "GIF", save_all=True, append_images=indexed, duration=duration, loop=0, optimize=False
    )


def _write_mp4(file: IO[bytes], images: Iterator[Image.Image]) -> None:
    if not shutil.which("ffmpeg"):
        raise InputError("an MP4 needs the ffmpeg program; install it, or write a .gif")
    command = f"ffmpeg -loglevel error -f image2pipe -codec ppm -framerate {FRAMES_PER_SECOND} -i -"
    with tempfile.TemporaryDirectory() as scratch:
        words = [*command.split(), "-pix_fmt", "yuv420p", "replay.mp4"]
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(words, stdin=subprocess.PIPE, cwd=scratch) as ffmpeg,
        ):
            assert ffmpeg.stdin
            for image in images:
                image.save(ffmpeg.stdin, "PPM")
        if ffmpeg.returncode:
            raise InputError(f"ffmpeg failed with status {ffmpeg.returncode}")
        file.write(Path(scratch, "replay.mp4").read_bytes())
