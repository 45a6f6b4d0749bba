"""Builds the wide benchmark's scenes: each is hard in one way. Those that can grow also come at a tenth of the size."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from glb import Json, Writer, look_at
from scenes import noise, placed, surface

QUAD = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])


def paint(scene: Writer, colour: list[float], **more: object) -> int:
    return scene.add("materials", {"pbrMetallicRoughness": {"baseColorFactor": colour, "metallicFactor": 0}, **more})


def boxes(centres: np.ndarray, halves: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    indices = quads[:, [0, 1, 2, 0, 2, 3]].ravel() + 8 * np.arange(len(centres))[:, None]
    return {"POSITION": (centres[:, None] + corners * halves[:, None]).reshape(-1, 3).astype("f4")}, indices


def put(scene: Writer, shape: tuple[dict[str, np.ndarray], np.ndarray], material: int, **content: object) -> None:
    scene.node(
        "part", np.eye(4), mesh=scene.add("meshes", {"primitives": [scene.primitive(*shape, material)]}), **content
    )


def ground(scene: Writer, half: float) -> None:
    put(scene, boxes(np.array([[0, -1, 0]]), np.array([[half, 1, half]])), paint(scene, [0.5, 0.5, 0.5, 1]))


def camera(scene: Writer, eye: tuple[float, ...], target: tuple[float, ...]) -> None:
    lens = {"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.05}}
    scene.node("view", look_at(eye, target), camera=scene.add("cameras", lens))


def blocks(rng: Generator, count: int, half: float) -> tuple[np.ndarray, np.ndarray]:
    halves = rng.uniform(0.1, 0.4, (count, 3)) * (1, 3, 1) * 2 * half / np.sqrt(count)
    return rng.uniform(-half, half, (count, 3)) * (1, 0, 1) + halves * (0, 1, 0), halves


def triangle(scene: Writer, _: Generator, __: float) -> None:
    corners = np.array([[-1e4, 0, 1e4], [1e4, 0, 1e4], [0, 0, -1e4]])
    put(scene, ({"POSITION": corners}, np.arange(3)), paint(scene, [0.7, 0.4, 0.2, 1]))
    camera(scene, (0, 10, 10), (0, 0, 0))


def veils(scene: Writer, rng: Generator, scale: float) -> None:
    """Forty blended sheets that each fill the picture."""
    ground(scene, 50)
    for depth in np.linspace(0, -20, round(40 * scale)):
        material = paint(scene, [*rng.random(3), 0.08], alphaMode="BLEND", doubleSided=True)
        put(scene, ({"POSITION": QUAD * 30 + (0, 0, depth)}, np.array([0, 1, 2, 0, 2, 3])), material)
    camera(scene, (0, 5, 10), (0, 4, 0))


def interior(scene: Writer, rng: Generator, scale: float) -> None:
    """A closed hall of 100,000 crates in no order, hundreds deep."""
    count = round(100_000 * scale)
    put(
        scene, boxes(np.array([[0, 10, 0]]), np.array([[20, 10, 100]])), paint(scene, [0.7] * 3 + [1], doubleSided=True)
    )
    crates = rng.uniform((-20, 0, -100), (20, 20, 85), (count, 3)), rng.uniform(0.1, 0.6, (count, 3))
    put(scene, boxes(*crates), paint(scene, [0.6, 0.4, 0.2, 1]))
    camera(scene, (0, 10, 98), (0, 9, 0))


def instances(scene: Writer, rng: Generator, scale: float) -> None:
    """A million boxes."""
    ground(scene, 100)
    centres, halves = blocks(rng, round(1_000_000 * scale), 100)
    scene.doc["extensionsUsed"] = ["EXT_mesh_gpu_instancing"]
    copies = {"attributes": {"TRANSLATION": scene.accessor(centres), "SCALE": scene.accessor(halves)}}
    cube, material = boxes(np.zeros((1, 3)), np.ones((1, 3))), paint(scene, [0.3, 0.5, 0.7, 1])
    put(scene, cube, material, extensions={"EXT_mesh_gpu_instancing": copies})
    camera(scene, (0, 70, 110), (0, 0, 20))


def materials(scene: Writer, rng: Generator, scale: float) -> None:
    """10,000 boxes, each with a material of its own."""
    ground(scene, 100)
    for centre, half in zip(*blocks(rng, round(10_000 * scale), 100), strict=True):
        put(scene, boxes(centre[None], half[None]), paint(scene, [*rng.random(3), 1]))
    camera(scene, (0, 70, 110), (0, 0, 20))


def lamps(scene: Writer, rng: Generator, scale: float) -> None:
    """500 point lights without a range, among boxes."""
    ground(scene, 100)
    put(scene, boxes(*blocks(rng, 2000, 100)), paint(scene, [0.7, 0.7, 0.7, 1]))
    lights: list[Json] = []
    for x, y, z in rng.uniform((-100, 4, -100), (100, 12, 100), (round(500 * scale), 3)):
        scene.node("lamp", placed(x, y, z), extensions={"KHR_lights_punctual": {"light": len(lights)}})
        lights.append({"type": "point", "intensity": 60, "color": list(rng.uniform(0.3, 1, 3))})
    scene.doc |= {"extensions": {"KHR_lights_punctual": {"lights": lights}}, "extensionsUsed": ["KHR_lights_punctual"]}
    camera(scene, (0, 70, 110), (0, 0, 20))


def hills(rng: Generator, count: float) -> np.ndarray:
    side = round(np.sqrt(count) / 2) * 2
    z, x = np.meshgrid(*[np.linspace(-100, 100, side)] * 2, indexing="ij")
    return np.dstack([x, 5 * noise(rng, side, 2.1), z])


def terrain(scene: Writer, rng: Generator, scale: float) -> None:
    """Five million lit triangles."""
    points = hills(rng, 2_500_000 * scale)
    put(scene, surface(points, points[..., ::2]), paint(scene, [0.4, 0.5, 0.3, 1]))
    camera(scene, (0, 70, 110), (0, 0, 20))


def cloud(scene: Writer, rng: Generator, scale: float) -> None:
    """Five million coloured points."""
    points = hills(rng, 5_000_000 * scale).reshape(-1, 3)
    points += rng.normal(0, 40 / np.sqrt(len(points)), points.shape)
    attributes = {"POSITION": scene.accessor(points), "COLOR_0": scene.accessor(0.5 + 0.4 * np.sin(points / 7))}
    scene.node("cloud", np.eye(4), mesh=scene.add("meshes", {"primitives": [{"attributes": attributes, "mode": 0}]}))
    camera(scene, (0, 70, 110), (0, 0, 20))


GROWING: list[Callable[[Writer, Generator, float], None]] = [
    veils,
    interior,
    instances,
    materials,
    lamps,
    terrain,
    cloud,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for build, scale in [(triangle, 1.0), *((build, scale) for build in GROWING for scale in (1.0, 0.1))]:
        scene = Writer()
        build(scene, np.random.default_rng(options.seed), scale)
        scene.save(options.folder / f"{build.__name__}{'' if scale == 1 else '-tenth'}.glb")


if __name__ == "__main__":
    main()
