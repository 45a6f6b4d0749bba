"""A Python function as the renderer of tiles."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._errors import UsageError, warn
from ._flags import flags, text
from ._jobs import place
from ._options import CaptureOptions, Path, Value
from ._picture import Picture, depth_of, picture


@dataclass(frozen=True, eq=False)
class Tile:
    """A part of the image, to be drawn so that it fills `size`."""

    index: int
    count: int
    """Of all the tiles."""
    size: tuple[int, int]
    """The width and height to draw; the same for every tile."""
    image: tuple[int, int]
    """The width and height of the whole image."""
    view: tuple[int, int, int, int]
    """X, Y, width and height of the image pixels that it shows."""
    region: tuple[int, int, int, int]
    """Those that are kept: the view without its margins."""
    supersample: int
    frame: int
    """Counts this tile's draws from 0."""
    is_final: bool
    """Whether this draw is kept. Those before it let temporal effects settle."""
    matrix: NDArray[np.float64]
    """Takes the whole image's clip space to this tile's: draw with `tile.matrix @ projection`."""

    def centres(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """X and Y in the image of each pixel to draw, as a row and a column that broadcast together."""
        x, y = (self.view[axis] + (np.arange(self.size[axis]) + 0.5) / self.supersample for axis in (0, 1))
        return x[np.newaxis, :], y[:, np.newaxis]


Draw = Callable[[Tile], ArrayLike | None]


@overload
def capture(draw: Draw, output: Path, *, size: Value, **options: Unpack[CaptureOptions]) -> None: ...
@overload
def capture(
    draw: Draw, output: None = None, *, size: Value, dtype: DTypeLike | None = None, **options: Unpack[CaptureOptions]
) -> Picture: ...
def capture(
    draw: Draw, output: Path | None = None, *, size: Value, dtype: DTypeLike | None = None, **options: Any
) -> Picture | None:
    """Makes an image of any size from `draw(tile)`, in a file or pyramid or else in an array.

    `draw` is called on this thread, while others encode. It returns the tile's rows, top first, as grey, RGB or RGBA:
    `uint8` for sRGB, or floats for linear light. Its exception cancels the capture and leaves no file.
    """
    path = place(output, dtype)
    running = _native.Capture(path, text(size, "x"), depth_of(dtype), flags("capture", options, for_array=path is None))
    try:
        while fields := running.next_tile():
            fields["matrix"] = np.array(fields["matrix"]).T
            tile = Tile(**fields)
            drawn = draw(tile)
            if tile.is_final:
                running.submit(_bytes_of(drawn, tile))
        pixels, warnings = running.finish()
    finally:
        running.cancel()
    warn(warnings)
    return None if pixels is None else picture(pixels)


def _bytes_of(drawn: ArrayLike | None, tile: Tile) -> NDArray[np.uint8]:
    pixels = np.asarray(drawn)
    width, height = tile.size
    if pixels.shape == (height, width):
        pixels = np.stack([pixels] * 3, axis=-1)
    if pixels.shape not in ((height, width, 3), (height, width, 4)):
        raise UsageError(f"draw must return the shape ({height}, {width}), or with 3 or 4 channels, not {pixels.shape}")
    if pixels.dtype.kind == "f":
        rgba = np.ones((height, width, 4), np.float32)
        rgba[..., : pixels.shape[2]] = pixels
        return rgba.view(np.uint8)
    if pixels.dtype != np.uint8:
        raise UsageError(f"draw must return uint8 (sRGB) or floats (linear light), not {pixels.dtype}")
    return np.ascontiguousarray(pixels)
