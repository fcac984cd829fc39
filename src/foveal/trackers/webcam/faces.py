"""Finds a face, its landmarks and its pose in a picture."""

from pathlib import Path

import cv2
import numpy as np

from foveal.geometry import Array, normalized
from foveal.trackers.webcam.face_models import DETECTOR, LANDMARKER
from foveal.trackers.webcam.views import Face

DARK_LEVEL = 25
CAMERA_FOV_DEG = 65.0
EYE_SPAN_MM = 89.0  # between an average adult's outer eye corners

# Numbers of MediaPipe's landmarks, from the picture's left to its right.
CORNERS = np.array([[33, 133], [362, 263]])
MOUTH = [61, 291]
FOREHEAD, CHIN = 10, 152

_DETECTOR_PX, _LANDMARKER_PX = 128, 192
_ANCHORS_PX = np.concatenate(
    [
        np.repeat((np.mgrid[:cells, :cells].T.reshape(-1, 2) + 0.5) * _DETECTOR_PX / cells, n, 0)
        for cells, n in ((16, 2), (8, 6))
    ]
)


class NoFaceError(Exception):
    """The picture has no face to measure. The message is a state for the operator."""


class FaceFinder:
    """Runs the models in a folder from `face_models`. Each picture is treated on its own."""

    def __init__(self, models: Path) -> None:
        # From bytes, since OpenCV cannot open every Windows path.
        self._detector, self._landmarker = (
            cv2.dnn.readNetFromTFLite(np.fromfile(models / name, np.uint8))
            for name in (DETECTOR, LANDMARKER)
        )

    def landmarks(self, bgr: Array) -> Array:
        """The 468 landmarks of the one face: x, y and depth, in pixels. Raises `NoFaceError`."""
        # The second pass is framed by the first's landmarks, which are steadier than a detection.
        points = self._landmarks_in(bgr, *self._detect(bgr))
        flat = points[:, :2] @ [1, 1j]
        left, right = flat[CORNERS].mean(1)
        level = (right - left) / abs(right - left)
        upright = flat / level
        low = complex(upright.real.min(), upright.imag.min())
        span = complex(upright.real.max(), upright.imag.max()) - low
        return self._landmarks_in(bgr, (low + span / 2) * level, max(span.real, span.imag) * level)

    def _detect(self, bgr: Array) -> tuple[complex, complex]:
        """The face's centre, and its width along the line of the eyes, as x + yj."""
        scale = _DETECTOR_PX / max(bgr.shape)
        size = (max(round(side * scale), 1) for side in bgr.shape[1::-1])
        small = cv2.resize(bgr, tuple(size), interpolation=cv2.INTER_AREA)
        square = np.pad(small, [(0, _DETECTOR_PX - side) for side in small.shape[:2]] + [(0, 0)])
        self._detector.setInput(cv2.dnn.blobFromImage(square, 1 / 127.5, (0, 0), [127.5] * 3, True))
        boxes, logits = (out[0] for out in self._detector.forward(["regressors", "classificators"]))
        found = logits[:, 0] > 0
        if not found.any():
            raise NoFaceError("Too dark" if np.percentile(small, 90) < DARK_LEVEL else "No face")
        boxes, weights = boxes[found], logits[found, 0]
        centers, widths = (boxes[:, :2] + _ANCHORS_PX[found]) @ [1, 1j], boxes[:, 2]
        nearest = widths.argmax()
        same = abs(centers - centers[nearest]) < widths[nearest] / 2
        if (widths[~same] > widths[nearest] / 2).any():  # someone far behind is no rival
            raise NoFaceError("More than one face")
        eye_line = (boxes[:, 6:8] - boxes[:, 4:6]) @ [1, 1j]
        center, across = (
            np.average(values[same], weights=weights[same]) / scale
            for values in (centers, widths * eye_line / abs(eye_line))
        )
        return complex(center), complex(across)

    def _landmarks_in(self, bgr: Array, center: complex, across: complex) -> Array:
        step = 1.5 * across / _LANDMARKER_PX  # the model wants a margin of a quarter on each side
        corner = center - step * (1 + 1j) * _LANDMARKER_PX / 2
        back = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        crop = cv2.warpAffine(bgr, cv2.invertAffineTransform(back), (_LANDMARKER_PX,) * 2)
        if np.percentile(crop[48:144:4, 48:144:4], 90) < DARK_LEVEL:
            raise NoFaceError("Too dark")
        self._landmarker.setInput(cv2.dnn.blobFromImage(crop, 1 / 255, swapRB=True))
        points, presence = self._landmarker.forward(["conv2d_21", "conv2d_31"])
        if presence.item() < 0:
            raise NoFaceError("No face")
        x, y, z = points.reshape(-1, 3).T
        flat = corner + step * (x + 1j * y.astype(float))
        return np.stack([flat.real, flat.imag, z * abs(step)], axis=1)


def _eye_span(points: Array) -> float:
    return float(np.linalg.norm(points[CORNERS[1, 1]] - points[CORNERS[0, 0]]))


def locate(landmarks: Array, shape: tuple[int, ...], distance_mm: float | None = None) -> Face:
    """Place the face before a camera whose pictures have that shape (height, width).

    The face is taken to be of average size. Its distance, where known, gives the focal length;
    otherwise the lens is taken to be a usual webcam's.
    """
    height, width = shape[:2]
    usual_px = max(width, height) / 2 / np.tan(np.radians(CAMERA_FOV_DEG / 2))
    focal_px = distance_mm * _eye_span(landmarks) / EYE_SPAN_MM if distance_mm else usual_px
    camera = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    rays = np.column_stack([landmarks[:, :2], np.ones(len(landmarks))]) @ np.linalg.inv(camera).T
    # The model sees a crop as if it were straight ahead, so its depths lie along the line of sight.
    sight = normalized(rays[CORNERS.flat].mean(0))
    depths = (landmarks[:, 2] - landmarks[CORNERS, 2].mean()) / focal_px
    points = rays / (rays @ sight)[:, None] + sight * depths[:, None]
    points *= EYE_SPAN_MM / _eye_span(points)
    eyes = points[CORNERS].mean(1)
    right = normalized(eyes[1] - eyes[0])
    back = normalized(np.cross(right, points[CHIN] - points[FOREHEAD]))
    rotation = np.stack([right, np.cross(back, right), back], axis=1)
    center = points[[*CORNERS.flat, *MOUTH]].mean(0)
    return Face(camera, landmarks[CORNERS, :2], rotation, eyes, center)
