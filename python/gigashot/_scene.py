"""A loaded scene, which can travel to other processes."""

from __future__ import annotations

import json
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, Unpack

from . import _native
from ._errors import SceneNotFoundError, UsageError
from ._flags import definitions, flags, given
from ._options import LoadOptions, Path

if TYPE_CHECKING:
    from ._mesh import Arrays


class HasVertices(Protocol):
    """A `Mesh`, or trimesh's `Trimesh`, `PointCloud` or `Path3D`."""

    @property
    def vertices(self) -> Any: ...


class HasGraph(Protocol):
    """trimesh's `Scene`."""

    @property
    def graph(self) -> Any: ...


Part: TypeAlias = Path | HasVertices | HasGraph
SceneLike: TypeAlias = "Scene | Part | Sequence[Part]"


class _Recipe(NamedTuple):
    paths: list[str]
    meshes: list[Arrays]
    loading: list[str]


class Scene:
    """Files, demos such as `"demo:city"`, meshes and trimesh objects, loaded into one world.

    The first picture builds its trees and decodes its textures, and later ones reuse them. Threads may share it. When
    it is pickled its arrays travel, but of its files only the paths; each process loads it once.
    """

    def __init__(self, *parts: Part, threads: int | None = None, **options: Unpack[LoadOptions]) -> None:
        paths = [os.fsdecode(part) for part in parts if isinstance(part, str | os.PathLike)]
        meshes = []
        if others := [part for part in parts if not isinstance(part, str | os.PathLike)]:
            from ._mesh import arrays_of

            meshes = [arrays for part in others for arrays in arrays_of(part)]
        recipe = _Recipe(paths, meshes, flags("load", options))
        world = _load(recipe, threads)
        whole_paths = [path if _is_demo(path) else os.path.join(os.getcwd(), path) for path in paths]
        self._begin(os.urandom(16).hex(), recipe._replace(paths=whole_paths), world)

    def _begin(self, token: str, recipe: _Recipe, world: _native.World | None) -> None:
        self._token = token
        self._recipe = recipe
        self._loaded = world
        self._lock = threading.RLock()
        self._prepared: set[str] = set()
        _alive[token] = self

    @property
    def _world(self) -> _native.World:
        if self._loaded is None:
            with self._lock:
                self._loaded = self._loaded or _load(self._recipe, None)
        return self._loaded

    def _prepare(self, key: str, draw: Callable[[], object]) -> None:
        """Lets one thread draw first. Otherwise each would build the scene's trees for itself."""
        with self._lock:
            if key not in self._prepared:
                draw()
                self._prepared.add(key)

    def info(self) -> dict[str, Any]:
        """Counts, bounds, cameras, lights and nodes, as from `gigashot info --json`."""
        found: dict[str, Any] = json.loads(self._world.info())
        return found

    def __repr__(self) -> str:
        parts = [repr(path) for path in self._recipe.paths] + [f"<{mesh.name}>" for mesh in self._recipe.meshes]
        return f"Scene({', '.join(parts[:4] + ['...'] * (len(parts) > 4))})"

    def __reduce__(self) -> tuple[Callable[[str, _Recipe], Scene], tuple[str, _Recipe]]:
        return _arrive, (self._token, self._recipe)

    def __dask_tokenize__(self) -> str:
        return self._token

    def _repr_png_(self) -> bytes | None:
        from ._jobs import render

        return render(self, size=640)._repr_png_()


_alive: weakref.WeakValueDictionary[str, Scene] = weakref.WeakValueDictionary()
# Between a worker's tasks, nothing else refers to their scene.
_latest: deque[Scene] = deque(maxlen=2)
_arrivals = threading.Lock()


def _arrive(token: str, recipe: _Recipe) -> Scene:
    with _arrivals:
        scene = _alive.get(token)
        if scene is None:
            # Not loaded yet: it may only be passing through a scheduler.
            scene = Scene.__new__(Scene)
            scene._begin(token, recipe, None)
            _latest.append(scene)
        return scene


def _is_demo(path: str) -> bool:
    return path.startswith("demo:")


def _load(recipe: _Recipe, threads: object) -> _native.World:
    for path in recipe.paths:
        if not _is_demo(path) and not os.path.lexists(path):
            raise SceneNotFoundError(f"{path}: there is no such file; check its name")
    meshes = [mesh.aligned() for mesh in recipe.meshes]
    return _native.World(recipe.paths, meshes, recipe.loading, flags("output", {"threads": threads}))


def scene_for(scene: SceneLike, options: Mapping[str, Any]) -> tuple[Scene, dict[str, Any]]:
    """Loads the scene if it is not loaded. Returns it, and the options that are left."""
    loading: Any = given({name: value for name, value in options.items() if name in definitions("load")})
    rest = {name: value for name, value in options.items() if name not in definitions("load")}
    if not isinstance(scene, Scene):
        parts: Any = scene if isinstance(scene, Sequence) and not isinstance(scene, str) else [scene]
        return Scene(*parts, threads=options.get("threads"), **loading), rest
    for name in loading:
        raise UsageError(f"{name} says how a scene is loaded, and this one is loaded already; give it to Scene()")
    return scene, rest
