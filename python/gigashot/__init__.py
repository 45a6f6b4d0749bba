"""Turns a 3D scene into a seamless image of any size, on any machine, in bounded memory.

>>> gigashot.render("model.glb", "poster.tif", size="A0")
>>> pixels = gigashot.render("demo:city", size=(1280, 720))

Keyword arguments are the command's options: `tone_map="none"` is `--tone-map none`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import Error, OutputError, PictureWarning, SceneError, SceneNotFoundError, ShardError, UsageError
from ._jobs import map, merge, render
from ._native import VERSION as __version__
from ._options import CaptureOptions, LoadOptions, MapOptions, OutputOptions, RenderOptions
from ._scene import Scene

# These need NumPy, which takes longer to import than a small picture takes to draw.
_LAZY = {"Map": "._map", "Mesh": "._mesh", "Picture": "._picture", "Tile": "._capture", "capture": "._capture"}

if TYPE_CHECKING:
    from ._capture import Tile, capture
    from ._map import Map
    from ._mesh import Mesh
    from ._picture import Picture
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'gigashot' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "CaptureOptions",
    "Error",
    "LoadOptions",
    "Map",
    "MapOptions",
    "Mesh",
    "OutputError",
    "OutputOptions",
    "Picture",
    "PictureWarning",
    "RenderOptions",
    "Scene",
    "SceneError",
    "SceneNotFoundError",
    "ShardError",
    "Tile",
    "UsageError",
    "__version__",
    "capture",
    "map",
    "merge",
    "render",
]
