import numpy as np
import pytest
from places import STANDING, STARTS, yard

from foveal.core.headset import HEADSETS, Eye
from foveal.geometry import Pose
from foveal.scenes.catalog import load_scene
from foveal.scenes.sight import Lookout

EYES = HEADSETS["vive"].eyes


@pytest.fixture(scope="module")
def solids(tmp_path_factory):
    return load_scene(yard(tmp_path_factory.mktemp("yard"))).solids


def report(solids, centers, head=STANDING, eyes=EYES, present=True):
    lookout = Lookout(solids, np.full(len(centers), 0.25))
    return lookout.nearest(head, eyes, np.array(centers, float), np.full(len(centers), present))


def test_the_nearest_three_in_head_relative_degrees(solids):
    head = Pose.looking(STANDING.position, 90)
    centers = [(9, 1.65, 0), (4, 1.65, 4), (-1, 1.65, 0), (12, 1, 5), (3, 0.65, 0)]
    expected = [(0, -18.435, 10**0.5), (45, 0, 32**0.5), (0, 0, 9)]
    np.testing.assert_allclose(report(solids, centers, head), expected, atol=1e-3)


def test_an_animal_behind_a_wall_is_not_reported(solids):
    found = report(solids, [(0, 0.8, -6), (7.5, 0.8, -8)])
    assert found[0, 0] == pytest.approx(43.15, abs=0.01)
    assert not found[1:].any()
    assert report(solids, [(0, 0.8, -12)], Pose((0, 6, 0)))[0, 2] > 0  # over the wall


@pytest.mark.parametrize("yaw_deg", [0, 17, 45])
def test_no_ray_slips_through_a_thin_wall(tmp_path, yaw_deg):
    solids = load_scene(yard(tmp_path, STARTS, yaw_deg=yaw_deg)).solids
    turn, rng = Pose.looking((0, 0, 0), yaw_deg), np.random.default_rng(0)
    for eye, animal in rng.uniform(
        [(-3, 1, -4), (-3, 0.15, -12)], [(3, 2, 5), (3, 1.3, -6)], (500, 2, 3)
    ):
        assert solids.hides(turn.apply(eye), turn.apply(animal))


def test_a_cat_on_open_ground_is_seen_from_afar(solids):
    assert report(solids, [(12, 0.15, -14)], Pose((12, 1.65, 14)))[0, 2] == pytest.approx(
        28, abs=0.1
    )


def test_one_animal_hides_another(solids):
    assert np.count_nonzero(report(solids, [(0, 1.65, -2), (0.1, 1.65, -4)])[:, 2]) == 1


def test_what_is_outside_the_lens_or_removed_is_not_reported(solids):
    corner = [(1.2, 1.65 - 1.3, -1)]
    assert not report(solids, corner).any()
    assert report(solids, corner, eyes=[Eye(Pose(), EYES[0].fov, (9, 10))]).any()
    assert not report(solids, [(1.5, 1.65, -1)]).any()
    assert report(solids, [(1.5, 1.65, -1)], eyes=HEADSETS["canted"].eyes).any()
    assert not report(solids, [(0, 1.65, -2)], present=False).any()
