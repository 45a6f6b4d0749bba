"""Pictures, maps and merges."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack, overload

from . import _native
from ._errors import UsageError, warn
from ._flags import flags
from ._options import MapOptions, OutputOptions, Path, RenderOptions
from ._scene import SceneLike, scene_for

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._map import Map
    from ._picture import Picture

Progress: TypeAlias = Callable[[int, int], object]


def place(output: Path | None, dtype: object = None) -> str | None:
    """The output's name. `pathlib` drops the slash that marks a folder of tiles, so a path with no suffix is one."""
    if output is None:
        return None
    if dtype is not None:
        raise UsageError("dtype applies only to arrays; for a file, give bit_depth")
    name = os.fsdecode(output)
    is_folder = isinstance(output, pathlib.PurePath) and not output.suffix
    return os.path.join(name, "") if is_folder and (os.path.isdir(name) or not os.path.exists(name)) else name


@overload
def render(
    scene: SceneLike, output: Path, *, progress: Progress | None = None, **options: Unpack[RenderOptions]
) -> None: ...
@overload
def render(
    scene: SceneLike,
    output: None = None,
    *,
    dtype: DTypeLike | None = None,
    progress: Progress | None = None,
    **options: Unpack[RenderOptions],
) -> Picture: ...
def render(
    scene: SceneLike,
    output: Path | None = None,
    *,
    dtype: DTypeLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Picture | None:
    """Draws a picture into a file or pyramid of any size or, with no `output`, into an array.

    `dtype` is `uint8` (the default) or `uint16` for sRGB, or `float32` for linear light. `progress(done, total)` is
    called on this thread, with counts of pixels; its exception cancels the job. `RenderOptions` lists the options.
    """
    path = place(output, dtype)
    _native.check(False, flags("render", options, for_array=path is None), path)
    scene, options = scene_for(scene, options)
    if path is not None:
        warn(scene._world.save(path, flags("render", options), progress))
        return None
    from ._picture import depth_of, picture

    pixels, warnings = scene._world.image(depth_of(dtype), flags("render", options), progress)
    warn(warnings)
    return picture(pixels)


def map(
    scene: SceneLike,
    output: Path | None = None,
    *,
    dtype: DTypeLike | None = None,
    progress: Progress | None = None,
    **options: Unpack[MapOptions],
) -> Map:
    """Bakes a true-scale map, into files or else into arrays, and returns it with its transform.

    `dtype` and `progress` are as for `render`. `MapOptions` lists the options.
    """
    from ._map import Map, saved_map

    path = place(output, dtype)
    if options.get("shard") is not None:
        raise UsageError("a shard is not a map; use gigashot.dask.map, or the command `gigashot map --shard`")
    _native.check(True, flags("map", options, for_array=path is None), path)
    scene, rest = scene_for(scene, options)
    if path is not None:
        files, warnings = scene._world.save_map(path, flags("map", rest), progress)
        warn(warnings)
        return saved_map(files)
    from ._picture import depth_of, picture

    text, images, warnings = scene._world.bake(depth_of(dtype), flags("map", rest), progress)
    warn(warnings)
    return Map(text, [picture(image) for image in images])


def merge(
    shards: Path | Iterable[Path], output: Path, *, progress: Progress | None = None, **options: Unpack[OutputOptions]
) -> list[pathlib.Path]:
    """Joins the `.shard` files of one picture, or a folder of them, and returns the files that it wrote."""
    paths = [shards] if isinstance(shards, str | os.PathLike) else list(shards)
    files, warnings = _native.merge(paths, place(output) or "", flags("output", options), progress)
    warn(warnings)
    return files
