"""A real face (the public-domain portrait that matplotlib ships) with painted eyes that move."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np

EYES_PX = ((221, 193), (307, 190))
PX_PER_DEG = 0.3
_SHIFT = 4  # OpenCV's bits for fractions of a pixel


@cache
def _photograph():
    return cv2.imread(str(Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")))


def _fixed(*values):
    return tuple(round(value * 2**_SHIFT) for value in values)


def portrait(angles_deg=None, *, closed=False, scale=0.8, turn_deg=0, at=(320, 240)):
    """A 640×480 picture, with the bridge of the nose `at` that place.

    The eyes look to the picture's right and up by `angles_deg`; with none they are her own.
    """
    face = _photograph().copy()
    for x, y in EYES_PX:
        if closed:
            cv2.ellipse(face, (x, y), (23, 13), 0, 0, 360, (125, 150, 220), -1, cv2.LINE_AA)
            cv2.ellipse(face, (x, y), (18, 4), 0, 0, 180, (30, 35, 60), 2, cv2.LINE_AA)
        elif angles_deg is not None:
            eye, opening = np.full_like(face, 205), np.zeros(face.shape[:2], np.uint8)
            iris = _fixed(x + angles_deg[0] * PX_PER_DEG, y - angles_deg[1] * PX_PER_DEG - 3)
            cv2.circle(eye, iris, *_fixed(7), (25, 30, 45), -1, cv2.LINE_AA, _SHIFT)
            cv2.ellipse(opening, (x, y), (17, 8), 0, 0, 360, 255, -1)
            cv2.copyTo(eye, opening, face)
    bridge = np.mean(EYES_PX, axis=0)
    warp = cv2.getRotationMatrix2D(bridge, turn_deg, scale)
    warp[:, 2] += at - bridge
    return cv2.warpAffine(face, warp, (640, 480))


def write_video(path, pictures, rate_hz=10):
    """Lossless, since a network calibrated on clean pictures has never seen JPEG's blocks."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"HFYU"), rate_hz, (640, 480))
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def fit_briefly(connection):
    """A calibration's fit with few steps, which is enough for painted eyes."""
    from foveal.calibration import webcam
    from foveal.training.webcam import fit

    fit.usual_recipe = lambda *_: fit.Recipe(48, 2e-3, 0.2)
    webcam._fit(connection)
