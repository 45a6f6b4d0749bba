import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import gigashot

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float64)


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "gigashot", *map(str, arguments)], capture_output=True, check=False)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def dungeon():
    return gigashot.Scene("demo:dungeon")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
