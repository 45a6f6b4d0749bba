import pickle

import numpy as np
import pytest
import trimesh
from conftest import SQUARE
from PIL import Image

import gigashot
from gigashot import Mesh

QUAD = [[0, 1, 2, 3]]
FRONT = dict(view="front", ortho=True, size=(100, 100), style="unlit", background="black")
TEXELS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [90, 90, 90]]], np.uint8).repeat(8, 0).repeat(8, 1)


def quarters(scene):
    return gigashot.render(scene, **FRONT)[25::50, 25::50].tolist()


@pytest.mark.parametrize(
    "colouring",
    [{"colour": "#1e90ff"}, {"colour": (30, 144, 255)}, {"colours": np.tile([30 / 255, 144 / 255, 1], (4, 1))}],
)
def test_colours_are_srgb(colouring):
    assert quarters(Mesh(SQUARE, QUAD, **colouring)) == [[[30, 144, 255]] * 2] * 2


def test_textures_are_upright_from_arrays_and_from_trimesh():
    expected = TEXELS[::8, ::8].tolist()
    assert quarters(Mesh(SQUARE, QUAD, texture=TEXELS, uvs=SQUARE[:, :2] * (1, -1) + (0, 1))) == expected
    visual = trimesh.visual.TextureVisuals(uv=SQUARE[:, :2], image=Image.fromarray(TEXELS))
    assert quarters(trimesh.Trimesh(SQUARE, QUAD, visual=visual)) == expected
    visual.material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(TEXELS))
    trimesh.Trimesh(SQUARE, QUAD, visual=visual).export("a.glb")
    assert quarters(trimesh.load("a.glb")) == quarters("a.glb") == expected


def test_survey_coordinates_keep_their_precision():
    offset = np.array([512345.01, 5412345.01, 300])
    mesh = Mesh(np.asfortranarray(SQUARE * 0.1 + offset), np.array(QUAD, np.int16))
    bounds = gigashot.Scene(mesh).info()["bounds"]
    np.testing.assert_allclose([bounds["min"], bounds["max"]], [offset, np.add(offset, (0.1, 0.1, 0))], 0, 1e-6)


def test_a_trimesh_scene_keeps_its_places_names_and_colours():
    scene = trimesh.Scene()
    for name, colour, x in [("left", [200, 0, 0], -1), ("right", [0, 0, 200], 1)]:
        box = trimesh.creation.box((2, 4, 1))
        box.visual.face_colors = colour
        scene.add_geometry(box, geom_name=name, transform=trimesh.transformations.translation_matrix([x, 0, 0]))
    assert quarters(scene) == [[[200, 0, 0], [0, 0, 200]]] * 2
    assert gigashot.render(scene, exclude="left", **FRONT)[50, 50].tolist() == [0, 0, 200]


def test_points_and_lines_are_drawn():
    cloud = trimesh.PointCloud(SQUARE, colors=[[0, 255, 0]] * 4)
    pixels = gigashot.render(cloud, **FRONT)
    assert pixels[..., 1].max() > 100 and not pixels[..., 0].any()
    for outline in (Mesh(SQUARE, [[0, 1], [1, 2], [2, 3], [3, 0]]), trimesh.load_path(SQUARE[[0, 1, 2, 3, 0]])):
        pixels = gigashot.render(outline, **FRONT)
        assert pixels[50, :10].any() and not pixels[10:90, 10:90].any()


def test_arrays_join_files_and_travel_by_pickle(dungeon):
    vertices = SQUARE.astype(np.float32) * 500
    scene = gigashot.Scene("demo:dungeon", Mesh(vertices, QUAD, transform=[np.eye(4)] * 3))
    assert scene.info()["counts"]["triangles"] == dungeon.info()["counts"]["triangles"] + 6
    expected = gigashot.render(scene, size=50)
    vertices[:] = 0
    pickled = pickle.dumps(scene)
    assert pickle.loads(pickled) is scene
    del scene
    assert np.array_equal(gigashot.render(pickle.loads(pickled), size=50), expected)


def test_shards_of_other_arrays_are_foreign():
    for number, colour in [(1, "red"), (2, "blue")]:
        gigashot.render(Mesh(SQUARE, QUAD, colour=colour), f"{number}.shard", size=64, shard=(number, 2))
    with pytest.raises(gigashot.ShardError, match="the scene"):
        gigashot.merge(".", "a.png")


@pytest.mark.parametrize(
    ("mesh", "words"),
    [
        (Mesh(SQUARE[:, :2], QUAD), r"\(N, 3\)"),
        (Mesh(SQUARE, [[0, 1, 4]]), "from 0 to 3"),
        (Mesh(SQUARE, [[0, 1, -1]]), "from 0 to 3"),
        (Mesh(SQUARE * np.nan, QUAD), "NaN"),
        (Mesh(np.zeros((0, 3))), "at least one"),
        (Mesh(SQUARE, QUAD, colours=[[1, 2, 3]]), "1 colours for 4"),
        (Mesh(SQUARE, QUAD, colours=SQUARE * 200), "floats from 0 to 1"),
        (Mesh(SQUARE, QUAD, colour="reddish"), "CSS"),
        (Mesh(SQUARE, QUAD, texture=TEXELS), "needs uvs"),
        (Mesh(SQUARE, QUAD, transform=np.ones((4, 4))), "last row"),
    ],
)
def test_a_bad_mesh_is_named(mesh, words):
    with pytest.raises(gigashot.Error, match=words):
        gigashot.Scene(mesh)
