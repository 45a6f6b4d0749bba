"""Does a job of the command through another interface: `python ARGUMENT...`, or `page GIGASHOT ARGUMENT...`."""

import importlib
import json
import subprocess
import sys
import time
from urllib.request import urlopen


def python(command: str, scene: str, _: str, output: str, *words: str) -> None:
    options: dict[str, str | bool] = {}
    for word, after in zip(words, [*words[1:], "--"], strict=True):
        if word.startswith("--"):
            options["pass_" if word == "--pass" else word[2:].replace("-", "_")] = after.startswith("--") or after
    getattr(importlib.import_module("gigashot"), command)(scene, output, **options)


def page(gigashot: str, _: str, *words: str) -> None:
    """Starts the server, and then asks as its Render button does."""
    with subprocess.Popen([gigashot, "view", *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            flags = json.load(urlopen(f"{address}about"))["flags"]
            urlopen(f"{address}render", json.dumps({"flags": flags, "format": "png"}).encode()).read()
            while (report := json.loads(urlopen(f"{address}progress").readline()))["state"] == "running":
                time.sleep(0.02)
        finally:
            server.terminate()
    if report["state"] != "done":
        sys.exit(str(report))


if __name__ == "__main__":
    (python if sys.argv[1] == "python" else page)(*sys.argv[2:])
