import os

import numpy as np
import psutil
import pytest
import trimesh
from conftest import files
from distributed import Client, LocalCluster

import gigashot
import gigashot.dask


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = dict(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with (
        LocalCluster(local_directory=tmp_path_factory.mktemp("workers"), **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


def count_loads():
    """Runs on a worker, and returns how many scenes it has loaded since the last call."""
    from gigashot import _scene

    if not hasattr(_scene, "loads"):
        load, _scene.loads = _scene._load, []
        _scene._load = lambda *arguments: _scene.loads.append(1) or load(*arguments)
    count, _scene.loads[:] = len(_scene.loads), []
    return count


def test_an_array_draws_only_what_is_asked_for(dungeon):
    huge = gigashot.dask.array(dungeon, size=(1_000_000, 1000), chunks=512)
    assert huge.shape == (1000, 1_000_000, 3)
    expected = gigashot.render(dungeon, size=(1_000_000, 1000), region=(500_200, 470, 90, 80))
    assert np.array_equal(huge[470:550, 500_200:500_290].compute(scheduler="threads"), expected)


def test_an_array_slices_like_numpy(dungeon):
    options = dict(size=(400, 300), region=(30, 20, 300, 200), background="transparent", dtype=np.uint16)
    lazy, whole = gigashot.dask.array(dungeon, chunks=(64, 128), **options), gigashot.render(dungeon, **options)
    cut = np.s_
    for key in [cut[:], cut[5], cut[9:9], cut[::7, ::-3], cut[150:3:-5, 140, 2], cut[..., 3], cut[[3, 99], 1:]]:
        assert np.array_equal(lazy[key].compute(scheduler="threads"), whole[key]), key


def test_each_worker_loads_the_scene_once(client):
    scene = gigashot.Scene("demo:dungeon")
    client.run(count_loads)
    pixels = gigashot.dask.array(scene, size=(640, 400), chunks=128).compute()
    gigashot.dask.render(scene, "a.png", size=(640, 400), shards=12)
    assert np.array_equal(pixels, gigashot.render(scene, size=(640, 400)))
    assert list(client.run(count_loads).values()) == [1, 1]


@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [
        ("render", "a.tif", {"bit_depth": 16, "dpi": 200}),
        ("render", "a.dzi", {"quality": 60, "tile_size": 64}),
        ("render", "a/", {"background": "transparent", "region": (9, 9, 800, 500)}),
        ("render", "a.jpg", {"quality": 50}),
        ("map", "a.tif", {"grid": "auto", "crs": "EPSG:32633"}),
    ],
)
def test_a_cluster_writes_the_bytes_of_one_run(client, tmp_path, kind, name, options):
    trimesh.creation.torus(3, 1).export("torus.glb")
    parts = ["torus.glb", trimesh.creation.icosphere()]
    getattr(gigashot.dask, kind)(parts, f"many/{name}", client=client, shards=3, size=(900, 600), **options)
    getattr(gigashot, kind)(parts, f"one/{name}", size=(900, 600), **options)
    assert files(tmp_path / "many") == files(tmp_path / "one") != {}


def test_a_failure_leaves_nothing(client, dungeon, tmp_path):
    with pytest.raises(ZeroDivisionError):
        gigashot.dask.render(dungeon, "a.tif", size=2000, shards=4, progress=lambda done, total: 1 / 0)
    with pytest.raises(gigashot.UsageError, match="EXR"):
        gigashot.dask.render(dungeon, "a.exr")
    assert not list(tmp_path.iterdir())


def test_a_worker_may_be_killed_midway(client, dungeon, tmp_path):
    workers, killed = client.run(os.getpid), []

    def kill(done, total):
        busy = [address for address, tasks in client.processing().items() if tasks]
        if done == 2:
            killed.append(psutil.Process(workers[busy[0]]))
            killed[0].kill()

    gigashot.dask.render(dungeon, "many/a.pmtiles", size=(4000, 3000), shards=24, progress=kill)
    gigashot.render(dungeon, "one/a.pmtiles", size=(4000, 3000))
    assert not killed[0].is_running()
    assert files(tmp_path / "many") == files(tmp_path / "one")
