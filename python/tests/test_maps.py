import numpy as np
import pytest
from conftest import SQUARE, read

import gigashot


def test_the_transform_puts_world_points_on_their_pixels():
    ground = SQUARE[:, [0, 2, 1]]
    meshes = [gigashot.Mesh(ground * 40, [[0, 1, 2, 3]], colour="white")]
    meshes.append(gigashot.Mesh(np.add(ground * 12, (24, 1, 4)), [[0, 1, 2, 3]], colour="red"))
    baked = gigashot.map(meshes, size=200, style="unlit", north=30, region=(10, 20, 180, 170))
    rows, columns = np.nonzero((baked.images[0] == [255, 0, 0, 255]).all(axis=2))
    np.testing.assert_allclose(baked.to_pixel((30, 1, 10)), [columns.mean() + 0.5, rows.mean() + 0.5], atol=0.3)
    points = np.random.default_rng(1).uniform(0, 40, (2, 5, 3))
    np.testing.assert_allclose(baked.to_world(baked.to_pixel(points), points[..., 1]), points)
    np.testing.assert_allclose(baked.world_to_pixel @ (*points[0, 0], 1), baked.to_pixel(points)[0, 0])
    assert baked.size == (180, 170) and baked._repr_png_().startswith(b"\x89PNG")


def test_files_and_arrays_agree(dungeon):
    saved = gigashot.map(dungeon, "a.png", size=100, floors=[0, 4])
    baked = gigashot.map(dungeon, size=100, floors=[0, 4])
    assert [floor["image"] for floor in saved.floors] == ["a-1.png", "a-2.png"]
    assert all(np.array_equal(read(f"a-{number}.png"), baked.images[number - 1]) for number in (1, 2))
    assert np.array_equal(gigashot.Map.open("a.map.json").world_to_pixel, baked.world_to_pixel)
    assert baked.floor_at([[0, 1, 0], [0, 5, 0]]).tolist() == [0, 1] and saved.floor_at((0, 5, 0)) == 1
    with pytest.raises(gigashot.UsageError, match="3 coordinates"):
        baked.to_pixel((1, 2))
    with pytest.raises(gigashot.UsageError, match="version"):
        gigashot.Map("{}")
    with pytest.raises(gigashot.UsageError, match="only to files"):
        gigashot.map(dungeon, embed="a.glb")
