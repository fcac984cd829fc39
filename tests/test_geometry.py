import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from foveal import geometry
from foveal.geometry import Fov, Gaze, Pose

angles = st.floats(-80, 80)
rotations = st.integers(0, 10**6).map(lambda seed: Rotation.random(rng=seed))


def pose(rotation):
    return Pose(tuple(rotation.as_rotvec()), tuple(rotation.as_quat()))


@given(rotations, rotations)
def test_quaternions_agree_with_scipy(a, b):
    assert geometry.rotation_matrices(a.as_quat()) == pytest.approx(a.as_matrix())
    product = geometry.multiply(a.as_quat(), b.as_quat())
    assert geometry.rotate(product, (1, 2, 3)) == pytest.approx((a * b).apply((1, 2, 3)))


@given(rotations, rotations)
def test_poses_compose_and_invert_as_their_matrices(a, b):
    found = (pose(a) @ pose(b).inverse()).matrix()
    assert found == pytest.approx(pose(a).matrix() @ np.linalg.inv(pose(b).matrix()), abs=1e-9)


@given(angles, angles)
def test_gaze_stands_for_the_direction_of_its_tangents(x, y):
    direction = np.array(Gaze(x, y).direction())
    assert direction / -direction[2] == pytest.approx([*np.tan(np.radians([x, y])), -1])
    assert geometry.gaze_directions((x, y)) == pytest.approx(direction)
    assert geometry.gaze_positions_deg(direction) == pytest.approx((x, y), abs=1e-9)
    assert Gaze.towards(direction) == pytest.approx((x, y), abs=1e-9)


def test_error_is_the_angle_between_directions():
    assert geometry.gaze_error_deg((45, 0), (0, 45)) == pytest.approx(60)


@given(angles, angles)
def test_positive_angles_look_right_and_up(yaw, pitch):
    head = Pose.looking((0, 0, 0), yaw, pitch)
    assert head.forward()[0] * yaw >= 0
    assert head.forward()[1] * pitch >= 0
    assert geometry.look_angles_deg(head.orientation) == pytest.approx((yaw, pitch), abs=1e-9)


@given(rotations, st.sampled_from([1, -1]))
def test_a_turn_is_measured_in_the_heads_own_frame(tilt, sign):
    after = np.array((pose(tilt) @ Pose.looking((0, 0, 0), 1.0, -0.5)).orientation) * sign
    assert geometry.turn_deg(tilt.as_quat(), after) == pytest.approx((1.0, -0.5), abs=1e-3)


def test_an_asymmetric_projection_puts_its_edges_on_the_clip_planes():
    projection = Fov(-1.0, 0.5, -0.7, 1.2).projection(0.1, 50)
    near, far = projection @ (-0.1, -0.07, -0.1, 1), projection @ (25, 60, -50, 1)
    assert near[:3] / near[3] == pytest.approx((-1, -1, -1))
    assert far[:3] / far[3] == pytest.approx((1, 1, 1))
