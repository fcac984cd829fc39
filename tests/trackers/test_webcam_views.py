"""The normalising warp and the screen, on geometry with a known answer."""

import cv2
import numpy as np
import pytest

from foveal.core.frame import Frame, WindowPlace
from foveal.core.headset import Eye
from foveal.geometry import Fov, Gaze, Pose, normalized
from foveal.trackers.webcam import faces, views
from foveal.trackers.webcam.screen import Screen

CAMERA = np.array([[1400.0, 0, 639.5], [0, 1400, 359.5], [0, 0, 1]])
CORNERS_MM = np.array([[[-44.5, 0, 0], [-18.5, 0, 0]], [[18.5, 0, 0], [44.5, 0, 0]]])
EYES_MM = CORNERS_MM.mean(1)
PLACES_MM = [(0, 0, 600), (170, -60, 520), (-250, 110, 750)]


def head(place_mm, yaw_deg=0, roll_deg=0):
    """The rotation of a head that faces the camera, then turns to the picture's right and rolls."""
    back = normalized(place_mm)
    swing = normalized(np.cross((0, 0, 1), back)) * np.arccos(back[2])
    facing, yaw, roll = (
        cv2.Rodrigues(np.array(vector, float))[0]
        for vector in (swing, (0, -np.radians(yaw_deg), 0), (0, 0, np.radians(roll_deg)))
    )
    return facing @ roll @ yaw


def project(points_mm):
    pixels = points_mm @ CAMERA.T
    return pixels[..., :2] / pixels[..., 2:]


def photograph(place_mm, rotation):
    """A flat face whose eyes each have a dark spot 6.5 mm to the picture's right and 3.25 up."""
    grey = np.full((720, 1280), 255, np.uint8)
    for spot in project((EYES_MM + np.array([6.5, -3.25, 0])) @ rotation.T + place_mm):
        cv2.circle(grey, np.round(spot * 16).astype(int), 48, 0, -1, cv2.LINE_AA, 4)
    corners_px = project(CORNERS_MM @ rotation.T + place_mm)
    eyes_mm = EYES_MM @ rotation.T + place_mm
    return grey, views.Face(CAMERA, corners_px, rotation, eyes_mm, np.array(place_mm, float))


def spot_px(crop):
    return np.argwhere(crop < 255).mean(0)[::-1]


@pytest.mark.parametrize("place_mm", PLACES_MM)
@pytest.mark.parametrize("roll_deg", [0, 25, -40])
def test_the_warp_cancels_place_distance_and_roll(place_mm, roll_deg):
    grey, face = photograph(place_mm, head(place_mm, roll_deg=roll_deg))
    # 26 mm between the corners become 64 px, so the spot is 16 px right of and 8 px above centre.
    left, right = views.face_views(grey, face, multi=False)
    assert spot_px(left.eyes[0]) == pytest.approx((63.5, 23.5), abs=1)
    assert spot_px(right.eyes[0]) == pytest.approx((31.5, 23.5), abs=1)
    (both,) = views.face_views(grey, face, multi=True)
    assert (both.eyes.shape, both.context.shape) == ((2, 64, 96), (96, 96))
    for eye in both.eyes:
        assert spot_px(eye) == pytest.approx((63.5, 23.5), abs=1)
    assert spot_px(both.context[:, :48]) == pytest.approx((29.5 + 3.7, 33.5 - 1.9), abs=0.6)
    for view in (left, right, both):
        assert view.angles_deg(-view.origin_mm) == pytest.approx((0, 0), abs=1e-6)
        ray = normalized([0.3, -0.2, -1])
        assert view.direction(view.angles_deg(ray)) == pytest.approx(ray)


@pytest.mark.parametrize("place_mm", PLACES_MM)
def test_head_and_gaze_angles_are_measured_from_the_line_to_the_camera(place_mm):
    rotation = head(place_mm, yaw_deg=20, roll_deg=30)
    grey, face = photograph(place_mm, rotation)
    (both,) = views.face_views(grey, face, multi=True)
    assert both.angles_deg(rotation @ (0, 0, -1)) == pytest.approx((20, 0), abs=1e-6)
    assert both.angles_deg(rotation @ (0, -0.1, -1))[1] > 5
    left, right = views.face_views(grey, face, multi=False)
    parallax_deg = np.degrees(31.5 * np.cos(np.radians(20)) / np.linalg.norm(place_mm))
    assert left.context == pytest.approx((20 - parallax_deg, 0), abs=0.1)
    assert right.context == pytest.approx((-20 - parallax_deg, 0), abs=0.1)


@pytest.mark.parametrize("place_mm", PLACES_MM)
def test_the_pose_is_recovered_from_landmarks(place_mm):
    model, rotation = np.zeros((468, 3)), head(place_mm, yaw_deg=20, roll_deg=-15)
    model[faces.CORNERS] = CORNERS_MM
    model[[faces.FOREHEAD, faces.CHIN], 1] = -60, 110
    points = model @ rotation.T + place_mm
    depths_px = (points - place_mm) @ normalized(place_mm) * CAMERA[0, 0] / place_mm[2]
    landmarks = np.column_stack([project(points), depths_px])
    face = faces.locate(landmarks, (720, 1280), distance_mm=place_mm[2])
    assert face.eyes_mm.mean(0) == pytest.approx(place_mm, rel=0.05, abs=2)
    assert np.degrees(np.linalg.norm(cv2.Rodrigues(face.rotation.T @ rotation)[0])) < 2


def test_a_point_on_the_monitor_becomes_a_place_in_the_window():
    eye = Eye(Pose(), Fov.symmetric(90, 1.0), (500, 500))
    lower_right = WindowPlace(0.5, 0.5, 0.375, 0.5, (400.0, 300.0))
    frame = Frame(0, 0, 0, Pose(), (eye,), (), window=lower_right)
    screen = Screen.of(frame)
    assert screen.gaze_at(-75, 225) == pytest.approx((0, 0))
    assert screen.gaze_at(-150, 150) == pytest.approx((45, 45))
    assert screen.gaze_at(150, 225) is None
    assert screen.point_mm(Gaze(-45, -45)) == pytest.approx((0, 300, 0))
    twice = Screen.of(frame, diagonal_in=1000 / 25.4)
    assert twice.point_mm(Gaze()) == pytest.approx((-150, 450, 0))
