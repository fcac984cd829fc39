"""Tells closed eyes from open ones by their look, since the landmarks' lids hardly close."""

import cv2
import numpy as np

from foveal.geometry import Array
from foveal.trackers.webcam.views import EYE_CORNERS_PX, EYE_SIZE, Face, aligned

CLOSED_BELOW = 0.55
LASHES_PX = 13  # a fifth of the eye's width


def openness(eye: Array) -> float:
    """The share of a crop's darkness that is thicker than a line of lashes, as an iris is."""
    smooth = cv2.blur(eye, (5, 3))
    thick = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((LASHES_PX, 1), np.uint8))
    skin, middle = np.percentile(smooth[10:54, 16:80], 70), np.s_[20:44, 24:72]
    return float((skin - thick[middle].min()) / max(skin - smooth[middle].min(), 1))


def eyes_closed(grey: Array, face: Face) -> bool:
    eyes = (aligned(grey, np.eye(3), pair, EYE_CORNERS_PX, EYE_SIZE) for pair in face.corners_px)
    return sum(map(openness, eyes)) / 2 < CLOSED_BELOW
