"""From a picture to a point on the screen: all of the tracker's work."""

import os
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import cv2
import numpy as np

from foveal.geometry import Array
from foveal.trackers.webcam.blinks import eyes_closed
from foveal.trackers.webcam.camera import Camera, Video
from foveal.trackers.webcam.faces import FaceFinder, NoFaceError, locate
from foveal.trackers.webcam.network import GazeModel
from foveal.trackers.webcam.views import View, face_views

UNCALIBRATED = "Face found, but not calibrated: run foveal calibrate --tracker webcam"


@dataclass(frozen=True)
class Reading:
    """What one picture showed. `point_mm` is where the gaze meets the camera's plane, and
    without one, `trouble` says why.

    `views` are there when the eyes are open, and `crops` shows them side by side in RGB.
    """

    trouble: str
    views: tuple[View, ...] = ()
    crops: Array | None = None
    point_mm: tuple[float, float] | None = None


class Watcher:
    """Reads pictures with its `model`. Without one it still makes views, to calibrate from."""

    def __init__(self, face_models: Path, distance_mm: float | None) -> None:
        cv2.setNumThreads(1)
        # Troubles reach the user as states and messages, which these logs would bury.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        self._finder = FaceFinder(face_models)
        self._distance_mm = distance_mm
        self._model: GazeModel | None = None

    def load(self, model: bytes) -> None:
        self._model = GazeModel(model) if model else None

    def read(self, bgr: Array) -> Reading:
        try:
            landmarks = self._finder.landmarks(bgr)
        except NoFaceError as absence:
            return Reading(str(absence))
        multi = self._model is not None and self._model.multi
        face = locate(landmarks, bgr.shape, self._distance_mm)
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        views = tuple(face_views(grey, face, multi))
        eyes, context = np.stack([v.eyes for v in views]), np.stack([v.context for v in views])
        strip = [*eyes[0], cv2.resize(context[0], (64, 64))] if multi else [*eyes[:, 0]]
        crops = cv2.cvtColor(np.hstack(strip), cv2.COLOR_GRAY2RGB)
        if eyes_closed(grey, face):
            return Reading("Eyes closed", crops=crops)
        if self._model is None:
            return Reading(UNCALIBRATED, views, crops)
        angles_deg, _ = self._model.estimate(eyes, context)
        rays = np.array([v.direction(angles) for v, angles in zip(views, angles_deg, strict=True)])
        origins = np.array([view.origin_mm for view in views])
        reach_mm = origins[:, 2:] / np.maximum(-rays[:, 2:], 1e-3)
        x, y, _ = (origins + rays * reach_mm).mean(0).tolist()
        return Reading("", views, crops, (x, y))


def watch(
    connection: Connection, source: int | Path, face_models: Path, distance_mm: float | None
) -> None:
    """Takes models, the first before it starts, and sends a message for each picture.

    That is its capture time on `perf_counter`, the number of models taken, and the reading.
    """
    watcher = Watcher(face_models, distance_mm)
    watcher.load(connection.recv())
    pictures = Video(source) if isinstance(source, Path) else Camera(source)
    loaded = 1
    while True:
        while connection.poll():
            watcher.load(connection.recv())
            loaded += 1
        picture = pictures.read()
        captured_s = time.perf_counter()
        reading = Reading(pictures.absence) if picture is None else watcher.read(picture)
        connection.send((captured_s, loaded, reading))
