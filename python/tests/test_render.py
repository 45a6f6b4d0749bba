import io
import multiprocessing
import pathlib
import re
import runpy
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading

import numpy as np
import pytest
from conftest import SQUARE, command, read

import gigashot

ROOT = pathlib.Path(__file__).parents[2]


def test_keywords_are_the_commands_flags(dungeon, tmp_path):
    flags = "--size 200x120 --eye -30,25.5,40 --shadows off --samples 1 --ortho --exclude grounds --colour *wall*=red"
    assert command("render", "demo:dungeon", "-o", "a.png", *flags.split()).returncode == 0
    options = dict(size=(200, 120), eye=np.array([-30, 25.5, 40]), shadows=False, samples=1, ortho=True, fov=None)
    options |= dict(exclude=["grounds"], colour={"*wall*": "red"})
    gigashot.render("demo:dungeon", tmp_path / "b.png", **options)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    pixels = gigashot.render(dungeon, **options)
    assert pixels.shape == (120, 200, 3) and pixels.flags.writeable and len(np.unique(pixels)) > 50
    assert np.array_equal(pixels, read("a.png"))
    assert np.array_equal(pixels[7:40, 65:], gigashot.render(dungeon, region=(65, 7, 135, 33), **options))


def test_depths_and_transparency(dungeon):
    options = dict(size=(64, 48), background="transparent", tone_map="neutral")
    coarse, fine, linear = (gigashot.render(dungeon, dtype=dtype, **options) for dtype in ("u1", "u2", np.float32))
    assert coarse.shape == fine.shape == linear.shape == (48, 64, 4) and coarse[0, 0, 3] == 0
    assert np.abs(fine / 257 - coarse).max() < 0.7
    assert np.abs(linear[..., 3] * 255 - coarse[..., 3]).max() < 0.7


def test_a_reserved_word_takes_an_underscore():
    square = gigashot.Mesh(SQUARE, [[0, 1, 2, 3]])
    normals = gigashot.render(square, size=(9, 9), view="front", pass_="normal", dtype=np.float32)
    assert normals[4, 4].tolist() == pytest.approx([0, 0, 1, 1], abs=1e-6)


def test_a_path_without_a_suffix_is_a_folder_of_tiles(dungeon, tmp_path):
    gigashot.render(dungeon, tmp_path / "site", size=300)
    assert (tmp_path / "site/index.html").is_file()


@pytest.mark.parametrize(
    ("arguments", "options", "kind", "words"),
    [
        (["none.glb"], {}, FileNotFoundError, "none.glb"),
        ([__file__], {}, gigashot.SceneError, "test_render.py"),
        ([[]], {}, gigashot.UsageError, "no scene"),
        ([3], {}, TypeError, "not int"),
        (["none.glb"], {"tonemap": "none"}, TypeError, "did you mean 'tone_map'"),
        (["none.glb"], {"tone_map": "pink"}, ValueError, "'pink' for 'tone_map"),
        (["none.glb"], {"view": "top", "eye": (1, 2, 3)}, gigashot.UsageError, "^view and eye"),
        (["none.glb"], {"ortho": "no"}, TypeError, "True or False"),
        (["none.glb"], {"quality": 50}, gigashot.UsageError, "only to files"),
        (["none.glb", "a.gif"], {}, gigashot.UsageError, "format"),
        (["none.glb", "a.png"], {"dtype": "u2"}, gigashot.UsageError, "bit_depth"),
        (["none.glb", f"{__file__}/a.png"], {}, OSError, "cannot write"),
        (["demo:dungeon"], {"dtype": int}, gigashot.UsageError, "dtype"),
        (["demo:dungeon"], {"exclude": "nothing", "strict": True}, gigashot.SceneError, "matches no node"),
    ],
)
def test_faults_are_exceptions(arguments, options, kind, words):
    with pytest.raises(kind, match=words):
        gigashot.render(*arguments, **options)


def test_warnings_point_at_the_caller(dungeon):
    with pytest.warns(gigashot.PictureWarning, match="matches no node") as caught:
        gigashot.render(dungeon, size=8, exclude="nothing")
    assert caught[0].filename == __file__


def test_progress_counts_pixels_and_its_exception_cancels(dungeon, tmp_path):
    seen = []
    gigashot.render(dungeon, size=(300, 200), progress=lambda *counts: seen.append((*counts, threading.get_ident())))
    assert seen[-1] == (60000, 60000, threading.get_ident())
    with pytest.raises(ZeroDivisionError):
        gigashot.render(dungeon, "a.png", size=60000, progress=lambda done, total: 1 / 0)
    assert not list(tmp_path.iterdir())


def test_other_threads_run_meanwhile_and_can_interrupt(dungeon, tmp_path):
    # Without a callback, only a released GIL lets this thread see the unfinished file.
    def interrupt():
        while not list(tmp_path.iterdir()):
            threading.Event().wait(0.01)
        signal.raise_signal(signal.SIGINT)

    # A shell that runs the tests in the background has them ignore Ctrl-C.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            gigashot.render(dungeon, "a.png", size=60000)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not list(tmp_path.iterdir())


def draw_in_a_child(queue):
    queue.put(gigashot.render("demo:dungeon", size=40).tobytes())


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_render():
    expected = gigashot.render("demo:dungeon", size=40).tobytes()
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    context.Process(target=draw_in_a_child, args=[queue], daemon=True).start()
    assert queue.get(timeout=120) == expected


def test_a_notebook_shows_pictures(dungeon):
    picture = gigashot.render(dungeon, size=(90, 60), background="transparent")
    assert np.array_equal(read(io.BytesIO(picture._repr_png_())), picture)
    assert read(io.BytesIO(picture[:10, 20:, :3]._repr_png_())).shape == (10, 70, 3)
    assert picture[0]._repr_png_() is None and type(picture.max()) is np.uint8
    for dtype in (np.uint16, np.float32):
        shown = gigashot.render(dungeon, size=(90, 60), background="transparent", tone_map="neutral", dtype=dtype)
        assert np.abs(read(io.BytesIO(shown._repr_png_())).astype(int) - picture).max() <= 1
    stripes = np.zeros((4, 4096, 3), np.uint8).view(gigashot.Picture)
    stripes[:, ::2] = 255
    assert np.array_equal(read(io.BytesIO(stripes._repr_png_())), np.full((2, 2048, 3), 188))
    assert dungeon._repr_png_().startswith(b"\x89PNG")


def test_shards_merge(dungeon, tmp_path):
    for number in (1, 2):
        gigashot.render(dungeon, f"{number}.shard", size=(600, 300), shard=(number, 2))
    assert gigashot.merge(tmp_path, "a.png") == [pathlib.Path("a.png")]
    assert np.array_equal(read("a.png"), gigashot.render(dungeon, size=(600, 300)))
    with pytest.raises(gigashot.ShardError, match="2/2 is missing"):
        gigashot.merge(["1.shard"], "b.png")


def test_the_command_is_installed_and_needs_no_numpy():
    program = shutil.which("gigashot", path=sysconfig.get_path("scripts"))
    assert gigashot.__version__.encode() in subprocess.check_output([program, "--version"])
    assert command("render", "none.glb", "-o", "a.png").returncode == 1
    assert command("render", "--size").returncode == 2
    assert read(io.BytesIO(command("render", "demo:dungeon", "--size", "9x7", "-o", "-").stdout)).shape == (7, 9, 3)
    script = "import sys, gigashot; gigashot.map('demo:dungeon', 'a.png', size=9); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_types_match_the_options_and_the_native_half():
    made = runpy.run_path(str(ROOT / "python/generate_options.py"))["source"]()
    assert (ROOT / "python/gigashot/_options.py").read_text("utf-8") == made, "run .ci/generate"
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "gigashot._native"], check=True)


def test_the_manuals_examples_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert names["pixels"].shape == (360, 640, 3) and pathlib.Path("waves.dzi").is_file()
