import functools

import numpy as np
import pytest
from gltf_files import Gltf

from foveal.core.errors import FovealError
from foveal.geometry import rotate
from foveal.scenes.animals.builtin import make_species
from foveal.scenes.animals.herd import Herd, Herds
from foveal.scenes.animals.species import skin
from foveal.scenes.gltf.rigged import load_species
from foveal.scenes.ground import Ground

# Each model's height in metres, and the way that it faces in its file.
MODELS = {
    "animals/Cat.glb": (0.4, "+x"),
    "animals/Deer.glb": (1.4, "+z"),
    "animals/Horse.glb": (2.0, "+z"),
    "animals/Husky.glb": (0.8, "+z"),
    "khronos/Fox/Fox.gltf": (0.5, "+z"),
}


@pytest.fixture(scope="module")
def load(public_data):
    @functools.cache
    def cached(name, **options):
        return load_species(public_data("gltf") / name, MODELS[name][0], **options)

    return cached


def points(species, pose):
    return np.concatenate([skin(mesh, pose) for mesh in species.model.levels[0].meshes])


@pytest.mark.parametrize("name", MODELS)
def test_it_is_scaled_and_its_facing_is_found(load, name):
    species, (height_m, facing) = load(name), MODELS[name]
    heights_m = points(species, species.stand)[:, 1]
    assert (heights_m.min(), heights_m.max()) == pytest.approx((0, height_m), abs=1e-4)
    assert np.array_equal(species.stand, load(name, facing=facing).stand)
    for clip in species.rests:
        assert np.allclose(clip[[0, -1]], species.stand, atol=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_it_walks_in_a_herd_with_its_feet_going_back_at_its_pace(load, name):
    species = load(name)
    meadow = Ground.around(np.zeros((81, 81), bool), np.zeros((81, 81)), (-20, -20), 0.5)
    dogs = Herd(make_species("dog"), 1, 1, (0, 0), 15)
    herds = Herds([Herd(species, 0, 3, (0, 0), 15), dogs], meadow, 0)
    soles = points(species, species.stand)[:, 1] < 0.02 * species.size_m[1]
    tracks = []
    for frame in range(300):
        seen = herds.instances(frame / 20)
        feet = np.array([points(species, pose)[soles] for pose in seen.joints[:3]])
        rows = seen.rows[:3, None]
        tracks.append(rows[..., :3] + rotate(rows[..., 4:8], feet) * rows[..., 3:4])
    steps_m = np.linalg.norm(np.diff(tracks, axis=0), axis=-1)
    assert steps_m.mean() * 300 > 2 * species.size_m[1]
    # These clips' own feet move unevenly. A model that glided would score 1.
    assert steps_m.min(-1).mean() < 0.35 * steps_m.mean()


def test_coarser_levels_stay_within_their_error(load):
    species = load("animals/Horse.glb")
    fine, coarse = (level.meshes for level in species.model.levels)
    assert sum(len(m.triangles) for m in coarse) < sum(len(m.triangles) for m in fine) / 2
    kept = np.concatenate([skin(mesh, species.stand) for mesh in coarse])
    gaps_m = np.linalg.norm(points(species, species.stand)[::5, None] - kept, axis=2).min(1)
    assert np.percentile(gaps_m, 99) < species.model.levels[1].error_m


def test_clips_can_be_named(load):
    assert load("khronos/Fox/Fox.gltf").period_s == pytest.approx(0.708, abs=0.001)
    assert load("khronos/Fox/Fox.gltf", walk="Run").period_s == pytest.approx(1.158, abs=0.001)
    assert load("animals/Cat.glb", walk="walking").period_s == load("animals/Cat.glb").period_s
    with pytest.raises(FovealError, match=r"Fox\.gltf: Unknown idle clip 'Srvey'.*Survey, Walk"):
        load("khronos/Fox/Fox.gltf", idle="Srvey")


def test_root_motion_is_taken_out(tmp_path):
    gltf = Gltf()
    gltf.animate("Take 001", 0, "translation", [0, 1], [[0, 0, 0], [0, 0, 5]])
    species = load_species(gltf.save(tmp_path / "slider.glb"), 1.0)
    assert np.allclose(species.walk, species.stand, atol=1e-5)
    assert species.stride_m > 0


@pytest.mark.parametrize(
    ("clips", "words"),
    [
        ({}, "has no animation"),
        ({"Jump": 1, "Death": 1}, "Set walk to one of: Jump, Death"),
        ({"Walk": 61}, "61 seconds in a clip; the limit is 60"),
    ],
)
def test_unusable_clips(tmp_path, clips, words):
    gltf = Gltf()
    for name, length_s in clips.items():
        gltf.animate(name, 0, "translation", [0, length_s], np.zeros((2, 3)))
    with pytest.raises(FovealError, match=rf"pet\.glb.*{words}"):
        load_species(gltf.save(tmp_path / "pet.glb"), 1.0)


def test_too_many_triangles(tmp_path):
    gltf = Gltf()
    gltf.animate("Walk", 0, "translation", [0, 1], np.zeros((2, 3)))
    gltf["accessors"][0]["count"] = 300_003
    with pytest.raises(FovealError, match="100,001 triangles; the limit is 100,000"):
        load_species(gltf.save(tmp_path / "pet.glb"), 1.0)
