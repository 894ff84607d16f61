"""Runs Usva and its peers by turns, checks that their outputs agree, and prints the ratios."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import peers
from peers import Json


@dataclass
class Row:
    work: str
    against: str
    ours: float
    theirs: float
    unit: str
    # The least that `theirs / ours` should be.
    target: float
    disagreement: str = ""


def differs(what: str, ours: float, theirs: float, tolerance: float) -> str:
    return "" if abs(ours - theirs) <= tolerance * theirs else f"{what} is {ours}, against {theirs}"


def run(*command: str | Path) -> Json:
    result: Json = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return result


@dataclass
class Bench:
    data: Path
    workload: Path
    bevy: Path
    rounds: int

    def ours(self, name: str) -> Json:
        return run(self.workload, name, "--data", self.data)

    def by_turns(self, *sides: Callable[[], Json]) -> list[Json]:
        """Each side's fastest round. Taking turns shares out the machine's slow spells."""
        rounds = [[side() for side in sides] for _ in range(self.rounds)]
        return [min(results, key=lambda it: it["seconds"]) for results in zip(*rounds)]

    def duel(self, name: str, against: str, peer: Callable[[Path], Json], target: float, **tolerances: float) -> Row:
        ours, theirs = self.by_turns(lambda: self.ours(name), lambda: peer(self.data))
        faults = (differs(key, ours["output"][key], theirs["output"][key], it) for key, it in tolerances.items())
        return Row(name, against, ours["seconds"], theirs["seconds"], "s", target, "; ".join(filter(None, faults)))

    def import_ply(self) -> Iterator[Row]:
        yield self.duel("import_ply", "plyfile", peers.plyfile, 1, points=0)

    def import_laz(self) -> Iterator[Row]:
        yield self.duel("import_laz", "laspy", peers.lazrs, 1, points=0)

    def open_pack(self) -> Iterator[Row]:
        pack, source = self.by_turns(lambda: self.ours("open_pack"), lambda: self.ours("import_ply"))
        fault = differs("points", pack["output"]["points"], source["output"]["points"], 0)
        yield Row("open_pack", "import_ply", pack["seconds"], source["seconds"], "s", 20, fault)
        yield Row("open_pack, positions paged in", "import_ply", pack["touched_seconds"], source["seconds"], "s", 20)

    def splat(self) -> Iterator[Row]:
        # The faintest voxels round to nothing in fixed point.
        yield self.duel("splat", "OpenVDB, exact", lambda data: peers.openvdb(data, "kernel"), 1.5, sum=1e-6, voxels=0.05)
        # A union of spheres is another field, so there is nothing to agree on.
        yield self.duel("splat", "OpenVDB, stock", lambda data: peers.openvdb(data, "fog"), 8)

    def surface(self) -> Iterator[Row]:
        yield self.duel("surface", "splashsurf", peers.splashsurf, 3, triangles=0.04, enclosed_voxels=0.04)

    def neighbours(self) -> Iterator[Row]:
        yield self.duel("neighbours", "Warp", peers.hash_grid, 2, agents=0, neighbours=1e-4)

    def particles(self) -> Iterator[Row]:
        result = run(self.bevy, "particles")
        fault = differs("lit pixels", result["output"]["lit_pixels"], result["output"]["peer_lit_pixels"], 0.05)
        yield Row("particles", "bevy_hanabi", result["seconds"], result["peer_seconds"], "s", 1.5, fault)

    def cloud(self) -> Iterator[Row]:
        result = run(self.bevy, "cloud", self.data / "cloud.vdb")
        peer = result["peer"]
        for setting in ("medium", "low"):
            ours = result[setting]
            fault = "" if ours["error"] <= peer["error"] else "our error is the greater"
            work, against = f"cloud, {setting}, {ours['error']:.1%} off", f"FogVolume, {peer['error']:.0%} off"
            yield Row(work, against, ours["seconds"], peer["seconds"], "s", 3, fault)

    def dense_march(self) -> Iterator[Row]:
        result = self.ours("dense_march")
        dense, ours = result["dense"], result["output"]
        fault = "" if ours["difference"] <= 0.02 else "the pictures differ by over 2%"
        work = f"steam, {ours['difference']:.1%} off"
        yield Row(work, "dense march", ours["seconds"], dense["seconds"], "s", 5, fault)
        yield Row(work, "dense march", ours["samples"], dense["samples"], "samples", 10)

    def scaling(self) -> Iterator[Row]:
        for what, result in self.ours("scaling")["output"].items():
            for key, unit in (("seconds", "s"), ("bytes", "B")):
                small, large = result[key]
                yield Row(f"10x {what}", "12 times a tenth", large, 12 * small, unit, 1)


NAMES = ["import_ply", "import_laz", "open_pack", "splat", "surface", "neighbours", "particles", "cloud", "dense_march", "scaling"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(NAMES))
    parser.add_argument("--rounds", type=int, default=3)
    for path in ("--data", "--workload", "--bevy"):
        parser.add_argument(path, type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
    bench = Bench(arguments.data, arguments.workload, arguments.bevy, max(arguments.rounds, 1))

    print(f"{'work':<34}{'against':<22}{'ours':>10}{'theirs':>11}{'ratio':>16}{'target':>8}")
    all_agree = True
    for name in arguments.names or NAMES:
        for row in getattr(bench, name)():
            ratio = row.theirs / row.ours
            verdict = f"DISAGREE: {row.disagreement}" if row.disagreement else "met" if ratio >= row.target else "missed"
            figures = f"{row.ours:>10.3g}{row.theirs:>11.3g} {row.unit:<7}{ratio:>8.2f}{row.target:>8g}"
            print(f"{row.work:<34}{row.against:<22}{figures}  {verdict}", flush=True)
            all_agree &= not row.disagreement
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
