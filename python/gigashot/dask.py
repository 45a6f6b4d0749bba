"""Pictures on Dask: as lazy arrays, or rendered by a cluster into a file. Needs `pip install 'gigashot[dask]'`.

Each worker loads the scene once. It must find a scene's files at the same paths as this process does.
"""

from __future__ import annotations

import os
import pathlib
import tempfile
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Unpack

import dask.array
import numpy as np
from dask.base import tokenize
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import UsageError, warn
from ._flags import definitions, flags, for_files_only, given
from ._jobs import Progress, place
from ._map import Map, saved_map
from ._options import MapOptions, Path, RenderOptions
from ._picture import depth_of
from ._scene import Scene, SceneLike, scene_for

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["array", "map", "render"]

_Kind = Literal["render", "map"]

# A shard passes through memory whole, and is what a dead worker loses.
_MOST_PIXELS_A_SHARD = 1 << 27
_LEAST_PIXELS_A_SHARD = 1 << 20
_SHARDS_A_THREAD = 2


def array(
    scene: SceneLike,
    *,
    chunks: int | tuple[int, int] = 2048,
    dtype: DTypeLike | None = None,
    **options: Unpack[RenderOptions],
) -> dask.array.Array:
    """A picture as a lazy array of rows, columns and channels. Only the chunks that are computed are drawn.

    `chunks` is the side of a chunk, or its rows and columns; multiples of 64 are the quickest.
    """
    _native.check(False, flags("render", options, for_array=True), None)
    shot = _Shot(*scene_for(scene, options), depth_of(dtype))
    warn(_prepare(shot.scene, "render", shot.options))
    rows, columns = np.broadcast_to(chunks, 2).tolist()
    name = "gigashot-" + tokenize(shot.scene, flags("render", shot.options), shot.dtype.str, rows, columns)
    lazy: dask.array.Array = dask.array.from_array(
        shot, chunks=(rows, columns, -1), name=name, fancy=False, meta=np.empty((0, 0, 0), shot.dtype)
    )
    return lazy


def render(
    scene: SceneLike,
    output: Path,
    *,
    client: Client | None = None,
    shards: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[RenderOptions],
) -> None:
    """Renders on a `distributed` cluster, and writes here what `gigashot.render` would write.

    The workers make `shards` parts, which are gathered in a temporary folder beside the output and merged.
    `progress(done, total)` counts them. The work of a worker that dies is done again.
    """
    _distribute("render", scene, output, client, shards, progress, options)


def map(
    scene: SceneLike,
    output: Path,
    *,
    client: Client | None = None,
    shards: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[MapOptions],
) -> Map:
    """Like `render`, for a map or orthophoto of one floor."""
    return saved_map(_distribute("map", scene, output, client, shards, progress, options))


class _Shot:
    """Draws whatever is sliced from it."""

    ndim = 3

    def __init__(self, scene: Scene, options: Mapping[str, object], depth: int) -> None:
        self.scene, self.options = scene, _for_a_task(options)
        (self.x, self.y, width, height), has_alpha = scene._world.frame(flags("render", options))
        self.dtype = np.dtype({1: np.uint8, 2: np.uint16, 4: np.float32}[depth])
        self.shape = (height, width, 4 if has_alpha or depth == 4 else 3)

    def __getitem__(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        key = (*key, slice(None), slice(None))[:3]
        picked = [np.arange(side)[part] for side, part in zip(self.shape[:2], key, strict=False)]
        rows, columns = picked
        if rows.size == 0 or columns.size == 0:
            return np.broadcast_to(np.zeros((), self.dtype), self.shape)[key]
        region = (self.x + columns.min(), self.y + rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
        _prepare(self.scene, "render", self.options)
        drawn, _ = self.scene._world.image(
            self.dtype.itemsize, flags("render", self.options | {"region": region}), None
        )
        within = [slice(None, None, part.step) if isinstance(part, slice) else 0 for part in key[:2]]
        pixels: NDArray[Any] = np.asarray(drawn)[(*within, key[2])]
        return pixels


def _for_a_task(options: Mapping[str, object]) -> dict[str, object]:
    """Dask runs a task on each core, so each takes one thread."""
    return {"threads": 1} | given(options)


def _prepare(scene: Scene, kind: _Kind, options: Mapping[str, object]) -> list[str]:
    """Draws one pixel on all the cores, once, which loads the scene and builds its trees. Returns the warnings."""
    left_out = {*for_files_only(options), "threads"}
    pixel = flags(kind, {name: options[name] for name in options if name not in left_out} | {"region": (0, 0, 1, 1)})
    warnings: list[str] = []
    draw = scene._world.image if kind == "render" else scene._world.bake
    scene._prepare(repr(pixel), lambda: warnings.extend(draw(1, pixel, None)[-1]))
    return warnings


def _distribute(
    kind: _Kind,
    source: SceneLike,
    output: Path,
    client: Client | None,
    count: int | None,
    progress: Progress | None,
    options: Mapping[str, Any],
) -> list[pathlib.Path]:
    from distributed import as_completed, get_client

    path = place(output) or ""
    for name in given(options).keys() & {"shard", "resume", "floors", "embed", "heights"}:
        raise UsageError(f"{name} does not apply on a cluster; leave it out")
    is_depth = options.get("pass_") == "depth" and options.get("bit_depth") is None
    if path.lower().endswith((".exr", ".tif", ".tiff") if is_depth else ".exr"):
        raise UsageError("shards hold no floats, so a cluster cannot make EXR, or depths in TIFF; give bit_depth=16")
    if count is not None and count < 1:
        raise UsageError("shards must be at least 1")
    _native.check(kind == "map", flags(kind, options), path)
    client = client or get_client()
    scene, options = scene_for(source, options)
    pixels, tiles = scene._world.plan(kind == "map", path, flags(kind, options))
    for_shards, for_merge = _divide(given(options), tiles)
    if count is None:
        busy = min(_SHARDS_A_THREAD * sum(client.nthreads().values()), pixels // _LEAST_PIXELS_A_SHARD)
        count = max(busy, -(-pixels // _MOST_PIXELS_A_SHARD))

    beside = pathlib.Path(os.path.abspath(path)).parent
    beside.mkdir(parents=True, exist_ok=True)
    warnings: dict[str, None] = {}
    with tempfile.TemporaryDirectory(prefix=".gigashot-", dir=beside) as folder:
        # A task's result, unlike scattered data, can be made again when its worker dies.
        sent = client.submit(_arrive, scene, pure=False)
        numbers = [(number, count) for number in range(1, count + 1)]
        pending = set(client.map(_make_shard, numbers, scene=sent, kind=kind, options=for_shards, pure=False))
        try:
            for done, future in enumerate(as_completed(pending), 1):
                shard, more = future.result()
                pathlib.Path(folder, f"{done}.shard").write_bytes(shard)
                warnings |= dict.fromkeys(more)
                pending.remove(future)
                future.release()
                if progress:
                    progress(done, count)
        finally:
            client.cancel([*pending, sent])
        files, notes = _native.merge([folder], path, flags("output", for_merge), None)
    warn([*warnings, *notes], depth=2)
    return files


def _divide(
    options: dict[str, object], tiles: tuple[int, str | None] | None
) -> tuple[dict[str, object], dict[str, object]]:
    """The options for the shards, whose tiles the merge is to copy if it can, and those for the merge."""
    for_merge = {name: value for name, value in options.items() if name in definitions("output") and name != "region"}
    left_out = set(for_files_only(for_merge)) - ({"bit_depth", "quality", "compression"} if tiles else {"bit_depth"})
    for_shards = {name: value for name, value in options.items() if name not in left_out}
    if tiles:
        for_shards["tile_size"], for_shards["tile_format"] = tiles
    return _for_a_task(for_shards), for_merge


def _arrive(scene: Scene) -> Scene:
    return scene


def _make_shard(
    shard: tuple[int, int], scene: Scene, kind: _Kind, options: dict[str, object]
) -> tuple[bytes, list[str]]:
    from distributed import get_worker

    _prepare(scene, kind, options)
    # Dask clears this folder after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        path, spelt = os.path.join(folder, "part.shard"), flags(kind, options | {"shard": shard})
        world = scene._world
        warnings = world.save(path, spelt, None) if kind == "render" else world.save_map(path, spelt, None)[1]
        return pathlib.Path(path).read_bytes(), warnings
