import numpy as np
import pytest
from portraits import portraits, stand_walk_graze
from screenshots import assert_screenshot

from foveal.core.errors import FovealError
from foveal.scenes.animals.builtin import SPECIES_NAMES, make_species
from foveal.scenes.animals.species import skin

WITHERS_M = {"horse": 1.56, "deer": 1.03, "ibex": 0.93, "cat": 0.27, "dog": 0.62}


@pytest.fixture(params=SPECIES_NAMES)
def species(request):
    return make_species(request.param)


def finest(species):
    return species.model.levels[0].meshes[0]


def test_stands_on_the_ground_at_its_real_size(species):
    _, y, z = skin(finest(species), species.stand).T
    assert y.min() == pytest.approx(0, abs=1e-4)
    height_m = WITHERS_M[species.name]
    back = (np.abs(z) < 0.25 * height_m) & (y < 1.2 * height_m)
    assert y[back].max() == pytest.approx(height_m, rel=0.06)


def test_bounds_hold_in_every_clip(species):
    for pose in np.concatenate([species.walk, *species.turns, *species.rests])[::3]:
        points = skin(finest(species), pose)
        assert np.linalg.norm(points - species.model.center, axis=1).max() < species.model.radius_m
        assert np.hypot(points[:, 0], points[:, 2]).max() < species.reach_m + 0.03
        assert points[:, 1].min() > -0.03 * species.size_m[1]


def test_rests_start_and_end_standing(species):
    for clip in species.rests:
        assert np.abs(clip[[0, -1]] - species.stand).max() < 1e-4
        assert np.abs(clip - species.stand).max() > 0.1


def test_the_muzzle_reaches_the_ground_to_graze(species):
    mesh = finest(species)
    nose = mesh.positions[:, 2].argmin()
    lowest_m = min(skin(mesh, pose)[nose, 1] for pose in species.rests[0][::5])
    assert 0 < lowest_m < 0.1 * species.size_m[1]


def test_levels_get_cheaper_and_face_outwards(species):
    levels = species.model.levels
    for level, most in zip(levels, (2300, 700, 200), strict=True):
        (mesh,) = level.meshes
        assert len(mesh.triangles) < most
        a, b, c = mesh.positions[mesh.triangles.T]
        assert np.vecdot(a, np.cross(b, c)).sum() > 0  # The signed volume.
        outward = np.vecdot(np.cross(b - a, c - a), mesh.normals[mesh.triangles].sum(1))
        assert (outward > 0).mean() > 0.85
    assert 0 < levels[1].error_m < levels[2].error_m < 0.1 * species.size_m[1]


def test_the_centre_lies_on_the_body(species):
    """Predictors are told of this point, so it must not fall between the legs or over the back."""
    mesh = finest(species)
    for pose in (species.stand, species.walk[8], species.rests[0][60]):
        for axes in ([0, 1], [2, 1]):  # From the front, and from the side.
            corners = (skin(mesh, pose) - species.center)[:, axes][mesh.triangles] @ (1, 1j)
            turns = (corners.conj() * np.roll(corners, 1, 1)).imag
            assert (turns >= 0).all(1).any()


def test_screenshot(request, species):
    picture = portraits(species, stand_walk_graze(species))
    assert_screenshot(request, f"species-{species.name}", picture)


def test_an_unknown_species_gets_a_hint():
    with pytest.raises(FovealError, match="Did you mean 'horse'"):
        make_species("horses")
