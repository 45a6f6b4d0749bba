"""trimesh's objects as meshes. trimesh itself is never imported."""

from typing import Any

import numpy as np

from ._mesh import Mesh


def meshes_of(thing: Any) -> list[Mesh]:
    if hasattr(thing, "graph") and hasattr(thing, "geometry"):
        meshes = []
        for name, nodes in thing.graph.geometry_nodes.items():
            for mesh in meshes_of(thing.geometry[name]):
                mesh.name = str(name)
                mesh.transform = np.array([thing.graph[node][0] for node in nodes])
                meshes.append(mesh)
        return meshes
    if not hasattr(thing, "vertices"):
        raise TypeError(f"a scene is made of paths, gigashot.Mesh and trimesh objects, not {type(thing).__name__}")
    faces = thing.vertex_nodes if hasattr(thing, "entities") else getattr(thing, "faces", None)
    mesh = Mesh(thing.vertices, faces)
    visual: Any = getattr(thing, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "vertex" and len(visual.vertex_colors):
        mesh.colours = visual.vertex_colors
    elif kind == "face":
        corners = np.asarray(faces).ravel()
        mesh.vertices = np.asarray(thing.vertices)[corners]
        mesh.faces = np.arange(len(corners)).reshape(-1, 3)
        mesh.colours = np.repeat(visual.face_colors, 3, axis=0)
    elif kind == "texture":
        _take_material(mesh, visual.material, visual.uv)
    return [mesh] if len(thing.vertices) else []


def _take_material(mesh: Mesh, material: Any, uvs: Any) -> None:
    is_gltf = hasattr(material, "baseColorTexture")
    image = material.baseColorTexture if is_gltf else getattr(material, "image", None)
    if image is not None and uvs is not None:
        mesh.texture = np.array(image.convert("RGBA"))
        # trimesh counts V from the bottom.
        mesh.uvs = np.asarray(uvs) * (1, -1) + (0, 1)
    if not is_gltf:
        mesh.colour = material.main_color if mesh.texture is None else None
        return
    # glTF's factor is linear, and its alpha counts only if the material says so.
    *linear, alpha = np.ones(4) if material.baseColorFactor is None else np.asarray(material.baseColorFactor) / 255
    is_opaque = material.alphaMode in (None, "OPAQUE")
    encoded = [12.92 * value if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055 for value in linear]
    mesh.colour = [*encoded, 1.0 if is_opaque else alpha]
    if is_opaque and mesh.texture is not None:
        mesh.texture = np.asarray(mesh.texture)[..., :3]
    # With a map, which is not taken, the factors are only its scale.
    if material.metallicRoughnessTexture is None:
        mesh.metallic = mesh.metallic if material.metallicFactor is None else material.metallicFactor
        mesh.roughness = mesh.roughness if material.roughnessFactor is None else material.roughnessFactor
