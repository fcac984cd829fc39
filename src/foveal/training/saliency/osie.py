"""The OSIE photographs and fixations (Xu, Jiang, Wang, Kankanhalli and Zhao 2014)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.io
from PIL import Image

from foveal.core.errors import FovealError
from foveal.features.saliency import read_picture
from foveal.geometry import Array

SHOWN_PX = (800, 600)


@dataclass(frozen=True)
class Photograph:
    """`fixations` (n, 2) are every viewer's, as shares of the width and height from top left."""

    image: Image.Image
    fixations: Array

    def nss(self, saliency: Array) -> float:
        """The mean of a standardised map (h, w) at the fixations."""
        columns, rows = (self.fixations * saliency.shape[::-1]).astype(int).T
        return float((saliency[rows, columns].mean() - saliency.mean()) / saliency.std())


def read_osie(folder: Path) -> dict[str, list[Photograph]]:
    """The `training`, `validation` and `test` photographs, which their file numbers decide."""
    index = folder / "data" / "eye" / "fixations.mat"
    if not index.is_file():
        raise FovealError(f"There is no {index}. Give the OSIE folder that holds 'data'.")
    splits: dict[str, list[Photograph]] = {"training": [], "validation": [], "test": []}
    for entry in scipy.io.loadmat(index, simplify_cells=True)["fixations"]:
        pixels = np.vstack([np.c_[view["fix_x"], view["fix_y"]] for view in entry["subjects"]])
        shares = (pixels - 0.5) / SHOWN_PX  # counted from 1
        path = folder / "data" / "stimuli" / entry["img"]
        number = int(path.stem)
        split = "test" if number % 6 == 0 else "validation" if number % 12 == 1 else "training"
        inside = ((shares >= 0) & (shares < 1)).all(1)
        splits[split].append(Photograph(read_picture(path), shares[inside]))
    return splits
