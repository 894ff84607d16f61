"""Write the seeded benchmark inputs: inputs.py DIRECTORY."""

from __future__ import annotations

import sys
from pathlib import Path

import laspy
import numpy as np
from numpy.typing import NDArray

RESOLUTION = 256
VOXEL = 1 / RESOLUTION
RADIUS = 2 * VOXEL
NEIGHBOUR_RADIUS = 0.0368


def write_ply(path: Path, floats: dict[str, NDArray], colours: NDArray | None = None) -> None:
    columns = {name: values.astype("<f4") for name, values in floats.items()}
    if colours is not None:
        columns |= dict(zip(("red", "green", "blue"), colours.astype("u1").T))
    records = np.rec.fromarrays(list(columns.values()), names=list(columns))
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(records)}"]
    header += [f"property {'float' if name in floats else 'uchar'} {name}" for name in columns]
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + records.tobytes())


def xyz(vectors: NDArray, prefix: str = "") -> dict[str, NDArray]:
    return {prefix + axis: values for axis, values in zip("xyz", vectors.T)}


def tangle(count: int) -> NDArray:
    """Points in random order within 1.5 voxels of 32 closed curves, the same for every count."""
    rng = np.random.default_rng(1)
    amplitude = rng.uniform(0.4, 1.0, (32, 3, 3)) * [0.28, 0.12, 0.07]
    offset = rng.uniform(0, 2 * np.pi, amplitude.shape)
    curve, angle = rng.integers(0, 32, count), rng.uniform(0, 2 * np.pi, (count, 1, 1))
    spine = 0.5 + (amplitude[curve] * np.sin(angle * [1, 2, 3] + offset[curve])).sum(axis=2)
    jitter = rng.normal(size=(count, 3))
    jitter *= np.cbrt(rng.random((count, 1))) / np.linalg.norm(jitter, axis=1, keepdims=True)
    return spine + 1.5 * VOXEL * jitter


def terrain(count: int) -> tuple[NDArray, NDArray]:
    """Noisy rolling ground in scan-line order: positions in metres and 8-bit colours."""
    rng = np.random.default_rng(2)
    y, x = 0.25 * np.array(np.divmod(np.arange(count), 2000))
    z = 12 * np.sin(x / 47) * np.cos(y / 61) + 2 * np.sin(x / 7 + y / 11)
    colours = [110, 130, 90] + np.outer(z, [5, 3, 4]) + rng.normal(0, 4, (count, 3))
    return np.column_stack([x, y, z]) + rng.normal(0, 0.03, (count, 3)), colours.clip(0, 255)


def write_laz(path: Path, positions: NDArray, colours: NDArray) -> None:
    header = laspy.LasHeader(point_format=3, version="1.2")
    header.scales = np.full(3, 0.001)
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = positions.T
    cloud.red, cloud.green, cloud.blue = colours.astype(np.uint16).T * 257
    cloud.gps_time = np.arange(len(positions)) * 1e-5
    cloud.write(path)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    positions, colours = terrain(5_000_000)
    write_ply(folder / "import_5m.ply", xyz(positions), colours)
    write_laz(folder / "import_2m.laz", *terrain(2_000_000))
    write_ply(folder / "splat_1m.ply", xyz(tangle(1_000_000)))
    write_ply(folder / "surface_250k.ply", xyz(tangle(250_000)))
    rng = np.random.default_rng(3)
    agents = xyz(rng.random((100_000, 3))) | xyz(rng.normal(0, 0.1, (100_000, 3)), "v")
    write_ply(folder / "boids_100k.ply", agents)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
