"""OpenVDB's side of the tests: `dump FILE...` prints what it reads, and `write FOLDER` writes samples."""

from __future__ import annotations

import importlib.util
import itertools
import json
import math
import sys
from pathlib import Path
from typing import Any

# The module was renamed in OpenVDB 12.
vdb = importlib.import_module("openvdb" if importlib.util.find_spec("openvdb") else "pyopenvdb")


def components(value: Any) -> list[float]:
    return list(value) if isinstance(value, tuple) else [value]


def describe(grid: Any) -> dict[str, Any]:
    accessor = grid.getConstAccessor()
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    probes = itertools.product(range(-27, 28, 6), repeat=3)
    active = ((it.min, it.max[0] - it.min[0] + 1, it.value) for it in grid.citerOnValues())
    return {
        "name": grid.name,
        "class": grid.gridClass,
        "count": grid.activeVoxelCount(),
        "corners": [grid.transform.indexToWorld(corner) for corner in corners],
        "active": sorted((index, size, components(value)) for index, size, value in active),
        "probes": [(index, components(accessor.getValue(index))) for index in probes],
    }


def samples() -> list[Any]:
    density, velocity = vdb.FloatGrid(), vdb.Vec3SGrid()
    density.fill((-128, 0, 0), (-1, 135, 127), 0.25)
    density.fill((8192, 0, -4096), (12287, 4095, -1), 2.0)
    densities, velocities = density.getAccessor(), velocity.getAccessor()
    for x, y, z in itertools.product(range(-5, 8), range(-9, 0), range(-2, 9)):
        densities.setValueOn((x, y, z), 1.5 + math.sin(0.3 * x + y * z))
        velocities.setValueOn((x, y + 9000 * (x == 7), z), (0.1 * x, -y, 0.5))
    # Leaves with one, two and many inactive values of their own.
    for x, values in [(9, [7]), (21, [7, 8]), (-21, [7, 8, 9])]:
        first = (x & ~7, -16, 16)
        density.fill(first, tuple(it + 7 for it in first), values[0], False)
        densities = density.getAccessor()
        for step, value in enumerate(values):
            densities.setValueOff((x, -15, 21 - step), value)
        densities.setValueOn((x, -9, 16), 1.0)
    densities.setValueOff((15, 15, 15), 3.0)
    density.transform = vdb.createLinearTransform([[0.25, 0, 0, 0], [0, 0.25, 0, 0], [0, 0, 0.25, 0], [1, 2, 3, 1]])
    velocity.transform = vdb.createLinearTransform([[0, 2, 0, 0], [-1, 0.5, 0, 0], [0, 0, 3, 0], [4, 5, 6, 1]])
    density.gridClass, velocity.gridClass = "fog volume", "staggered"

    ball, shared = vdb.createLevelSetSphere(2.0, voxelSize=0.125, halfWidth=1.5), velocity.copy()
    shared.transform = vdb.createLinearTransform([[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 1]])
    grids = {"ball": ball, "density": density, "vel": velocity, "shared": shared, "empty": vdb.FloatGrid()}
    for name, grid in grids.items():
        grid.name = name
    return list(grids.values())


def write(folder: Path) -> None:
    grids = samples()
    vdb.write(str(folder / "full.vdb"), grids, metadata={"frame": 3})
    # A pickled grid is a stream, which has no offsets.
    (folder / "stream.vdb").write_bytes(grids[2].__getstate__()[1])
    frustum, mask = vdb.FloatGrid(), vdb.BoolGrid()
    frustum.name, mask.name = "frustum", "mask"
    frustum.transform = vdb.createFrustumTransform((0, 0, 0), (9, 9, 9), 0.5, 2.0)
    vdb.write(str(folder / "odd.vdb"), [mask, frustum, grids[2], grids[2].deepCopy()])
    for grid in grids:
        grid.saveFloatAsHalf = True
    vdb.write(str(folder / "half.vdb"), grids[1:])
    vdb.write(str(folder / "ball.vdb"), grids[:1])


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]))
    else:
        print(json.dumps([[describe(grid) for grid in vdb.readAll(name)[0]] for name in sys.argv[2:]]))
