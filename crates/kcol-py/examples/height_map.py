"""Draw a course's floors from above as a greyscale PGM, the higher the lighter, with one ray for each pixel."""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kcol


def heights(mesh: kcol.Mesh, pixels: int) -> NDArray[np.float32]:
    """Return the highest floor on a grid with `pixels` along its longer side, or NaN. Rows run along x."""
    low, high = mesh.bounds
    step = max(high[0] - low[0], high[2] - low[2]) / pixels
    x, z = np.meshgrid(*(np.arange(low[axis] + step / 2, high[axis], step) for axis in (0, 2)))
    above = np.stack([x, np.full_like(x, high[1] + step), z], axis=-1)
    below = np.stack([x, np.full_like(x, low[1] - step), z], axis=-1)
    return mesh.ray(above, below, mask="floors" if mesh.wii_types else "all").point[..., 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("picture", type=Path, help="the PGM file to write")
    parser.add_argument("--pixels", type=int, default=1024, help="along the longer side")
    arguments = parser.parse_args()

    height = heights(kcol.Mesh.open(arguments.course), arguments.pixels)
    if np.isnan(height).all():
        parser.error(f"{arguments.course} has no floor that can be seen from above")
    lowest, highest = np.nanmin(height), np.nanmax(height)
    grey = np.nan_to_num(np.interp(height, [lowest, highest + 1e-3], [64, 255])).astype(np.uint8)
    rows, columns = grey.shape
    arguments.picture.write_bytes(f"P5 {columns} {rows} 255\n".encode() + grey.tobytes())
    print(f"{columns} x {rows} rays, floors from {lowest:.0f} to {highest:.0f}")


if __name__ == "__main__":
    main()
