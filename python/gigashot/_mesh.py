"""Meshes from arrays."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError

_PALE_GREY = "#c8c8c8"


@dataclass(eq=False)
class Mesh:
    """Triangles, quads, lines or points with one material. Both sides of a face are drawn.

    Colours are sRGB, with or without alpha: integers to 255, or floats to 1. All three kinds multiply.
    """

    vertices: ArrayLike
    """Shape (N, 3). `float64` keeps its precision far from the origin."""
    faces: ArrayLike | None = None
    """Indices of shape (M, 3), (M, 4) for quads or (M, 2) for lines. Without them, each vertex is a point."""
    _: KW_ONLY
    normals: ArrayLike | None = None
    """Shape (N, 3). Without them, faces are flat."""
    colours: ArrayLike | None = None
    """One for each vertex."""
    colour: str | ArrayLike | None = None
    """One for the whole mesh, which may be CSS."""
    texture: ArrayLike | None = None
    """An image, top row first."""
    uvs: ArrayLike | None = None
    """Shape (N, 2), where (0, 0) is the texture's top-left corner."""
    metallic: float = 0.0
    roughness: float = 0.7
    unlit: bool = False
    transform: ArrayLike | None = None
    """A 4x4 matrix for column vectors, or (K, 4, 4) to place the mesh K times."""
    name: str = "mesh"
    """For `include`, `exclude` and `colour`."""


class Arrays(NamedTuple):
    """A mesh as the native half takes it: copies, in its types."""

    name: str
    positions: NDArray[np.float32]
    triangles: NDArray[np.uint32] | None
    lines: NDArray[np.uint32] | None
    normals: NDArray[np.float32] | None
    uvs: NDArray[np.float32] | None
    colours: NDArray[np.uint8] | None
    texture: NDArray[np.uint8] | None
    transforms: NDArray[np.float64]
    colour: str
    metallic: float
    roughness: float
    unlit: bool

    def aligned(self) -> Arrays:
        """Arrays that came over a network may lie at any address."""
        parts: list[Any] = [np.require(part, None, "A") if isinstance(part, np.ndarray) else part for part in self]
        return Arrays(*parts)


def arrays_of(part: object) -> list[Arrays]:
    from ._trimesh import meshes_of

    return [_arrays(mesh) for mesh in ([part] if isinstance(part, Mesh) else meshes_of(part))]


def _arrays(mesh: Mesh) -> Arrays:
    vertices = _table(mesh.vertices, "vertices", 3)
    transforms = np.array(np.eye(4) if mesh.transform is None else mesh.transform, np.float64, order="C", ndmin=3)
    if transforms.shape[1:] != (4, 4) or not np.allclose(transforms[:, 3], [0, 0, 0, 1]):
        raise UsageError("a mesh's transform must be 4x4, or (K, 4, 4), with a last row of 0, 0, 0, 1")
    if vertices.dtype != np.float32 and len(vertices):
        # float32 would round survey coordinates to a metre or so. The transform is float64, and takes the offset.
        low, high = (np.array([end(column) for column in vertices.T], np.float64) for end in (np.min, np.max))
        centre = np.where(np.abs(low + high) > 4 * (high - low), (low + high) / 2, 0)
        vertices = vertices - centre
        transforms[:, :3, 3] += (transforms[:, :3, :3] * centre).sum(axis=2)
    if mesh.texture is not None and mesh.uvs is None:
        raise UsageError("a mesh with a texture needs uvs")
    faces = None if mesh.faces is None else _faces(mesh.faces, len(vertices))
    colour = mesh.colour
    if colour is None:
        colour = _PALE_GREY if mesh.colours is None and mesh.texture is None else "white"
    return Arrays(
        name=mesh.name,
        positions=vertices.astype(np.float32, order="C"),
        triangles=faces if faces is not None and faces.shape[1] == 3 else None,
        lines=faces if faces is not None and faces.shape[1] == 2 else None,
        normals=None if mesh.normals is None else _table(mesh.normals, "normals", 3).astype(np.float32, order="C"),
        uvs=None if mesh.uvs is None else _table(mesh.uvs, "uvs", 2).astype(np.float32, order="C"),
        colours=None if mesh.colours is None else _rgba(mesh.colours, "colours", 2),
        texture=None if mesh.texture is None else _rgba(mesh.texture, "texture", 3),
        transforms=transforms,
        colour=colour if isinstance(colour, str) else "#" + _rgba(colour, "colour", 1).tobytes().hex(),
        metallic=mesh.metallic,
        roughness=mesh.roughness,
        unlit=bool(mesh.unlit),
    )


def _table(values: ArrayLike, name: str, *widths: int) -> NDArray[Any]:
    table = np.asarray(values)
    if table.ndim != 2 or table.shape[1] not in widths or table.dtype.kind not in "iuf":
        shapes = " or ".join(f"(N, {width})" for width in widths)
        raise UsageError(f"a mesh's {name} must be numbers of shape {shapes}, not {table.dtype} of {table.shape}")
    return table


def _faces(values: ArrayLike, vertex_count: int) -> NDArray[np.uint32]:
    faces = _table(values, "faces", 2, 3, 4)
    if faces.dtype.kind == "f" or (faces.size and not 0 <= faces.min() <= faces.max() < vertex_count):
        raise UsageError(f"a mesh's faces must be integers from 0 to {vertex_count - 1}, one less than its vertices")
    if faces.shape[1] == 4:
        faces = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return faces.astype(np.uint32, order="C")


def _rgba(values: ArrayLike, name: str, dimensions: int) -> NDArray[np.uint8]:
    colours = np.asarray(values)
    if colours.ndim != dimensions or colours.shape[-1] not in (3, 4) or colours.dtype.kind not in "iuf":
        raise UsageError(f"a mesh's {name} must be {dimensions}-dimensional RGB or RGBA, not of {colours.shape}")
    if colours.dtype.kind == "f":
        colours = np.rint(colours * 255)
    if colours.size and not 0 <= colours.min() <= colours.max() <= 255:
        raise UsageError(f"a mesh's {name} must be integers from 0 to 255, or floats from 0 to 1")
    rgba = np.full((*colours.shape[:-1], 4), 255, np.uint8)
    rgba[..., : colours.shape[-1]] = colours
    return rgba
