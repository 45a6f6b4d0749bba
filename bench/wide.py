"""Times every feature with default options, small and large, and ranks them by the cost of a pixel."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from compare import HOME
from hard_scenes import GROWING

SMALL, LARGE = (1280, 720), (4048, 2276)
# The quickest of these counts, since a shared machine only ever adds time.
RUNS = 3
# Threads are compared in this many pairs of runs, since the load on the machine drifts by more than they differ.
PAIRS = 27


@dataclass(frozen=True)
class Case:
    scene: str
    flags: str = "--camera view"
    output: str = "out.png"
    command: str = "render"


def cases(scenes: Path, corpus: Path | None) -> dict[str, Case]:
    city = str(scenes / "city.glb")
    names = ["city", "relic", "scan", "triangle", *(build.__name__ for build in GROWING)]
    found = {name: Case(str(scenes / f"{name}.glb")) for name in names}
    found |= {f"demo:{name}": Case(f"demo:{name}", "") for name in ("city", "dungeon", "forest")}
    effects = [
        "--occlusion off",
        "--samples 16",
        "--sun-size 1",
        "--outline 0.05%",
        "--environment studio",
        "--fog 100",
    ]
    effects += [
        "--ground",
        "--tone-map agx",
        "--pass depth",
        "--caption gigashot",
        "--bit-depth 16",
        "--compression small",
    ]
    found |= {f"city {flags}": Case(city, f"--camera view {flags}") for flags in effects}
    outputs = [f"out.{suffix}" for suffix in ("tif", "jpg", "webp", "bmp", "exr", "dds", "ktx2", "dzi", "pmtiles")]
    found |= {f"city {output}": Case(city, output=output) for output in [*outputs, "site/"]}
    for output, flags in (
        ("out.webp", "--quality 90"),
        ("out.dds", "--pixel-format bc7"),
        ("out.png", "--max-bytes 1MiB"),
    ):
        found[f"city {output} {flags}"] = Case(city, f"--camera view {flags}", output)
    for style in "shaded", "unlit", "clay", "plan", "height":
        found[f"map --style {style}"] = Case(city, f"--style {style}", command="map")
    if corpus:
        models = [f"gltf/{name}" for name in ("FlightHelmet", "ToyCar", "GlassVaseFlowers", "LightsPunctualLamp")]
        for folder in *models, "levels/zdm2", "levels/scan-abalone":
            found[Path(folder).name] = Case(str(min((corpus / folder).glob("*.gl[bt]*"))), "")
    return found


class Cost(NamedTuple):
    seconds: float
    peak_mib: float
    processor_seconds: float


def run(program: list[str], case: Case, size: tuple[int, int], *more: str) -> Cost:
    return min(run_once(program, case, size, *more) for _ in range(RUNS))


def run_once(program: list[str], case: Case, size: tuple[int, int], *more: str) -> Cost:
    """Of one whole process."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*program, case.command, case.scene, "-o", f"{folder}/{case.output}", "--size", "{}x{}".format(*size)]
        command += [*case.flags.split(), *more]
        start = time.perf_counter()
        timer = ["/usr/bin/time", "-f", "%M %U %S", "-o", f"{folder}/cost"]
        subprocess.run([*timer, *command], stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        peak, user, system = map(float, Path(folder, "cost").read_text().split())
        return Cost(seconds, peak / 1024, user + system)


def rank(program: list[str], chosen: dict[str, Case]) -> None:
    results = {name: (run(program, case, SMALL), run(program, case, LARGE)) for name, case in chosen.items()}
    print("| Case | {}x{} | {}x{} | A pixel | Peak MiB |\n|---|--:|--:|--:|--:|".format(*SMALL, *LARGE))
    for name, ((small, _, _), (large, peak, _)) in sorted(results.items(), key=lambda item: -item[1][1][0]):
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / LARGE[0] / LARGE[1] * 1e9:.0f} ns | {peak:.0f} |")


def grow(program: list[str], chosen: dict[str, Case]) -> None:
    print("| Ten times the | Time | Memory |\n|---|--:|--:|")
    for name in [build.__name__ for build in GROWING if build.__name__ in chosen]:
        tenth = Case(chosen[name].scene.replace(".glb", "-tenth.glb"))
        before, after = run(program, tenth, SMALL), run(program, chosen[name], SMALL)
        print(f"| {name} | {after[0] / before[0]:.1f}x | {after[1] / before[1]:.1f}x |")


def side_by_side(program: list[str], case: Case, count: int) -> float:
    """The mean time of so many runs at once, with one thread each."""
    with ThreadPoolExecutor(count) as pool:
        runs = [pool.submit(run_once, program, case, LARGE, "--threads", "1") for _ in range(count)]
    return sum(each.result().seconds for each in runs) / count


def scale(program: list[str], chosen: dict[str, Case]) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"| Case | {cores} threads | {cores} runs of one | Share of their rate | Serial |\n|---|--:|--:|--:|--:|")
    for name, case in chosen.items():
        pairs = [(run_once(program, case, LARGE), side_by_side(program, case, cores)) for _ in range(PAIRS)]
        together = statistics.median(cost.seconds for cost, _ in pairs)
        apart = statistics.median(seconds for _, seconds in pairs)
        share = statistics.median(seconds / cores / cost.seconds for cost, seconds in pairs)
        # By Amdahl's law, from the time for which cores were idle.
        idle = statistics.median(cores * cost.seconds / cost.processor_seconds - 1 for cost, _ in pairs)
        serial = idle / max(cores - 1, 1)
        print(f"| {name} | {together:.2f} s | {apart:.2f} s | {share:.0%} | {serial:.1%} |", flush=True)


def more_cores(program: list[str], chosen: dict[str, Case]) -> None:
    counts = [1 << power for power in range(1, len(os.sched_getaffinity(0)).bit_length())]
    print(f"| Case | {' | '.join(map(str, counts))} | Peak MiB |\n|---|{'--:|' * len(counts)}--:|")
    for name, case in chosen.items():
        costs = [run(program, case, LARGE, "--threads", str(count)) for count in counts]
        print(
            f"| {name} | {' | '.join(f'{cost.seconds:.2f}' for cost in costs)} | {costs[-1].peak_mib:.0f} |", flush=True
        )


def interfaces(program: list[str], chosen: dict[str, Case]) -> None:
    """The small and the large picture through each. The page is timed on PNG pictures alone."""
    through = [os.environ.get("GIGASHOT_PYTHON", "python3"), str(Path(__file__).with_name("through.py"))]
    library = str(Path(program[0]).parent / "examples/bench_library")
    page = [*through, "page", *program]
    programs = {"Command": program, "Rust": [library], "Python": [*through, "python"], "Page": page}
    print(f"| Case | {' | '.join(programs)} |\n|---|{'--:|' * len(programs)}")
    for name, case in chosen.items():
        suits_page = (case.command, case.output) == ("render", "out.png")
        able = [each for interface, each in programs.items() if interface != "Page" or suits_page]
        cells = (", ".join(f"{run(each, case, size).seconds:.2f}" for size in (SMALL, LARGE)) for each in able)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    tables = {"rank": rank, "grow": grow, "scale": scale, "cores": more_cores, "interfaces": interfaces}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="patterns for their names; default: all")
    parser.add_argument("--gigashot", required=True, help="the command to time")
    parser.add_argument("--table", choices=tables, default="rank", help="or by scene size, threads or interface")
    parser.add_argument("--scenes", type=Path, default=HOME / "scenes")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("GIGASHOT_CORPUS"))
    options = parser.parse_args()
    every = cases(options.scenes, options.corpus)
    chosen = {name: case for name, case in every.items() if any(fnmatch(name, each) for each in options.cases)}
    tables[options.table](options.gigashot.split(), chosen)


if __name__ == "__main__":
    main()
