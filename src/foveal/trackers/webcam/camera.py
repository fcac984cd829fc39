"""Pictures from a camera or a video file."""

import math
import time
from pathlib import Path

import cv2

from foveal.core.errors import FovealError
from foveal.geometry import Array

WANTED_SIZE = (1280, 720)
MAX_SIDE_PX = 1920
RETRY_S = 0.5


def limited(picture: Array) -> Array:
    """The picture, reduced if it is so large that its crops would alias."""
    scale = MAX_SIDE_PX / max(picture.shape)
    if scale >= 1:
        return picture
    return cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA)


class Camera:
    """`read` waits for a picture, and gives `None` while there is none, as `absence` says."""

    absence = "The camera is unplugged"

    def __init__(self, number: int) -> None:
        self._number = number
        self._capture = self._open()
        if not self._capture.read()[0]:
            raise FovealError(
                f"Camera {number} gives no picture. Plug it in, close other programs that use it "
                "and allow camera access in the system's settings; or choose another with "
                "--tracker webcam:camera=N, or a file with --tracker webcam:video=FILE."
            )

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(self._number)
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # raw 720p is too slow
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # queued pictures would be latency
        return capture

    def read(self) -> Array | None:
        got, picture = self._capture.read()
        if got:
            return limited(picture)
        self._capture.release()
        time.sleep(RETRY_S)
        self._capture = self._open()
        return None


class Video:
    """Plays once. `read` keeps to the wall clock as a camera does; `at` is for stepped time."""

    absence = "The video has ended"

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FovealError(f"There is no video file {path}. Check the path.")
        self._capture = cv2.VideoCapture(str(path.resolve()))
        if not self._capture.grab():
            raise FovealError(f"Cannot read {path} as a video. Save it again as MP4 or AVI.")
        self.period_s = 1 / min(max(self._capture.get(cv2.CAP_PROP_FPS), 1), 240)
        self._index: float = 0
        self._began_s: float | None = None

    def at(self, index: int) -> Array | None:
        """The picture of that number, which may not be less than the one before."""
        while self._index < index:
            self._index = self._index + 1 if self._capture.grab() else math.inf
        return limited(self._capture.retrieve()[1]) if self._index == index else None

    def read(self) -> Array | None:
        now_s = time.perf_counter()
        if self._began_s is None:
            self._began_s = now_s
            return self.at(0)
        if self._index == math.inf:
            time.sleep(RETRY_S)
            return None
        index = max(int(self._index) + 1, int((now_s - self._began_s) / self.period_s))
        time.sleep(max(self._began_s + index * self.period_s - now_s, 0))
        return self.at(index)
