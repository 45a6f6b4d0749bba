"""Pixels in memory."""

from __future__ import annotations

import pathlib
import tempfile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._errors import UsageError

_DTYPES = (np.uint8, np.uint16, np.float32)
_PREVIEW_SIDE = 2048


class Picture(np.ndarray[Any, Any]):
    """A NumPy array of rows, columns and channels that shows as a picture in a notebook.

    Integers are sRGB, with straight alpha if the picture is transparent. Floats are linear RGBA, premultiplied.
    """

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        # What is computed from a picture need not be one.
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def _repr_png_(self) -> bytes | None:
        from ._capture import Tile, capture

        if self.ndim != 3 or self.shape[2] not in (3, 4) or self.size == 0 or self.dtype not in _DTYPES:
            return None
        # A large one is averaged down, so that the notebook stays small.
        step = -(-max(self.shape[:2]) // (16 * _PREVIEW_SIDE))
        pixels = np.asarray(self)[::step, ::step]
        factor = min(-(-max(pixels.shape[:2]) // _PREVIEW_SIDE), *pixels.shape[:2])

        def cut(tile: Tile) -> np.ndarray[Any, Any]:
            x, y, width, height = (factor * number for number in tile.view)
            part = pixels[y : y + height, x : x + width]
            return (part >> 8).astype(np.uint8) if part.dtype == np.uint16 else part

        size = (pixels.shape[1] // factor, pixels.shape[0] // factor)
        alpha: Any = "opaque" if self.shape[2] == 3 else "premultiplied" if self.dtype == np.float32 else "straight"
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "preview.png")
            capture(cut, path, size=size, supersample=factor, alpha=alpha, check_seams=False)
            return path.read_bytes()


def picture(pixels: object) -> Picture:
    return np.asarray(pixels).view(Picture)


def depth_of(dtype: DTypeLike | None) -> int:
    """The bytes of a channel."""
    chosen = np.dtype(np.uint8 if dtype is None else dtype)
    if chosen not in _DTYPES:
        raise UsageError(f"dtype must be uint8, uint16 or float32, not {chosen}")
    return chosen.itemsize
