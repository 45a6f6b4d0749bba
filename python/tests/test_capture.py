import numpy as np
import pytest
from conftest import read

import gigashot


def ramp(tile):
    x, y = np.broadcast_arrays(*tile.centres())
    return (np.stack([x, y, x + y], axis=-1).astype(int) % 256).astype(np.uint8)


def test_tiles_join_into_the_whole():
    y, x = np.mgrid[:230, :500]
    expected = np.stack([x, y, x + y + 1], axis=-1) % 256
    assert np.array_equal(gigashot.capture(ramp, size=(500, 230), viewport=(100, 90), margin=3), expected)
    gigashot.capture(ramp, "a.tif", size="500x230", viewport=128, tile_size=64)
    assert np.array_equal(read("a.tif"), expected)


def test_the_matrix_takes_the_view_to_the_viewport():
    def draw(tile):
        x, y, width, height = tile.view
        corners = np.array([[x / 150 - 1, 1 - y / 100, 0.3, 1], [(x + width) / 150 - 1, 1 - (y + height) / 100, 0, 1]])
        np.testing.assert_allclose(tile.matrix @ corners.T, [[-1, 1], [1, -1], [0.3, 0], [1, 1]])
        frames.append(tile.frame)
        return np.full(tile.size[::-1], 0.5) if tile.is_final else None

    frames = []
    assert (gigashot.capture(draw, size=(300, 200), viewport=256, supersample=2, settle_frames=1) == 188).all()
    assert frames[:4] == [0, 1, 0, 1]


def test_a_failure_leaves_no_file(tmp_path):
    with pytest.raises(ZeroDivisionError):
        gigashot.capture(lambda tile: ramp(tile) if tile.index < 3 else 1 / 0, "a.dzi", size=900, viewport=200)
    with pytest.raises(gigashot.UsageError, match="shape"):
        gigashot.capture(lambda tile: ramp(tile)[1:], "a.png", size=90)
    with pytest.raises(gigashot.UsageError, match="uint8"):
        gigashot.capture(lambda tile: ramp(tile).astype(int), "a.png", size=90)
    assert not list(tmp_path.iterdir())


def test_seams_are_a_warning():
    with pytest.warns(gigashot.PictureWarning):
        gigashot.capture(lambda tile: np.full(tile.size[::-1], 60 * tile.index % 256, np.uint8), size=300, viewport=128)
