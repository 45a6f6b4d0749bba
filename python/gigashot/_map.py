"""A map and its transform."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import UsageError
from ._options import Path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._picture import Picture


class Map:
    """A map's place in the world, its floors and, if it was baked in memory, its images.

    Pixel (0, 0) is the top-left corner of the top-left pixel. The methods take one point or an array of any shape.
    """

    def __init__(self, text: str, images: Sequence[Picture] = ()) -> None:
        """Reads the text of a `.map.json`."""
        # Only to have it checked.
        _native.to_pixels(text, memoryview(bytes(24)).cast("d"))
        self._text = text
        self.info: dict[str, Any] = json.loads(text)
        """All that the JSON says."""
        self.size: tuple[int, int] = (self.info["width"], self.info["height"])
        self.floors: list[dict[str, Any]] = self.info["floors"]
        """From the lowest up: each one's `image`, and the `min` and `max` of the heights that it serves."""
        self.images = list(images)
        """One for each floor; none if the map went to files."""

    @classmethod
    def open(cls, path: Path) -> Map:
        """Reads a `.map.json`."""
        return cls(pathlib.Path(path).read_text(encoding="utf-8-sig"))

    @property
    def world_to_pixel(self) -> NDArray[np.float64]:
        """The 2x4 matrix that takes (x, y, z, 1) to (column, row)."""
        import numpy as np

        return np.array(self.info["world_to_pixel"], np.float64)

    def to_pixel(self, points: ArrayLike) -> NDArray[np.float64]:
        """The column and row of each world point."""
        points = _points(points, 3)
        return _shaped(_native.to_pixels(self._text, points), (*points.shape[:-1], 2))

    def to_world(self, pixels: ArrayLike, height: ArrayLike = 0.0) -> NDArray[np.float64]:
        """The world point at each column and row, and at a height."""
        import numpy as np

        pixels = _points(pixels, 2)
        places = np.stack(np.broadcast_arrays(pixels[..., 0], pixels[..., 1], np.asarray(height, np.float64)), axis=-1)
        return _shaped(_native.to_world(self._text, places), places.shape)

    def floor_at(self, points: ArrayLike) -> Any:
        """The index of the floor that serves each world point."""
        points = _points(points, 3)
        return _shaped(_native.floors_at(self._text, points), points.shape[:-1])[()]

    def __repr__(self) -> str:
        return f"<Map of {self.size[0]}x{self.size[1]} pixels, floors: {len(self.floors)}>"

    def _repr_png_(self) -> bytes | None:
        return self.images[0]._repr_png_() if self.images else None


def saved_map(files: list[pathlib.Path]) -> Map:
    return Map.open(next(file for file in files if file.name.endswith(".map.json")))


def _points(values: ArrayLike, count: int) -> NDArray[np.float64]:
    import numpy as np

    points = np.require(np.atleast_1d(values), np.float64, ["C", "A", "E"])
    if points.shape[-1] != count:
        raise UsageError(f"each point needs {count} coordinates, but the array's shape is {points.shape}")
    return points


def _shaped(values: object, shape: tuple[int, ...]) -> NDArray[Any]:
    import numpy as np

    return np.asarray(values).reshape(shape)
