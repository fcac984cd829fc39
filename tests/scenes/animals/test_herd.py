import pickle

import numpy as np
import pytest

from foveal.core.errors import FovealError
from foveal.geometry import rotate
from foveal.scenes.animals.anatomy import JOINTS
from foveal.scenes.animals.builtin import SPECIES_NAMES, make_species
from foveal.scenes.animals.herd import Herd, Herds
from foveal.scenes.animals.species import skin
from foveal.scenes.catalog import load_scene
from foveal.scenes.ground import Ground

X, Z = np.meshgrid(*[np.linspace(-20, 20, 161)] * 2)
TRUNKS = np.random.default_rng(1).uniform(-18, 18, (25, 2))


def to_obstacles_m(x, z):
    """The distance to a fence, a wall with a gate, a pond and some trunks, apart from any grid."""
    fence = 19 - np.maximum(np.abs(x), np.abs(z))
    wall = np.hypot(np.maximum(np.abs(x) - 0.3, 0), np.maximum(3 - np.abs(z), 0))
    pond = np.hypot(x - 9, z - 8) - 4
    trunks = np.hypot(x[..., None] - TRUNKS[:, 0], z[..., None] - TRUNKS[:, 1]).min(-1) - 0.4
    return np.min([fence, wall, pond, trunks], axis=0)


def hills_m(x, z):
    return np.sin(x / 5) * np.cos(z / 6)


PARK = Ground.around(to_obstacles_m(X, Z) <= 0.1, hills_m(X, Z), (-20, -20), 0.25)


def menagerie(seed):
    herds = [Herd(make_species(name), k, 4, (0, 0), 17) for k, name in enumerate(SPECIES_NAMES)]
    return Herds(herds, PARK, seed)


def reaches_m(instances, species):
    return instances.rows[:, 3] * [species[model].reach_m for model in instances.models]


def in_world(instances, points):
    """Model-space points (n, k, 3) of each instance."""
    rows = instances.rows[:, None]
    return rows[..., :3] + rotate(rows[..., 4:8], points) * rows[..., 3:4]


def assert_same(a, b):
    assert np.array_equal(a.rows, b.rows)
    assert np.array_equal(a.joints, b.joints)


def test_paths_are_equal_at_30_90_and_144_hz():
    seen = {}
    for rate_hz in (30, 90, 144):
        herds = menagerie(3)
        frames = [herds.instances(frame / rate_hz) for frame in range(20 * rate_hz + 1)]
        seen[rate_hz] = frames[:: rate_hz // 6]
    for at_30, at_90, at_144 in zip(*seen.values(), strict=True):
        assert_same(at_30, at_90)
        assert_same(at_30, at_144)
    assert np.linalg.norm(seen[30][-1].rows[:, :3] - seen[30][0].rows[:, :3], axis=1).mean() > 2


def test_seeking_gives_what_playing_gives():
    seeker = menagerie(3)
    for time_s in (90.4, 90.39, 3.1, 47.0, 0.0, 33.3):
        assert_same(seeker.instances(time_s), menagerie(3).instances(time_s))
    assert_same(seeker.instances(-0.01), seeker.instances(0))


def test_another_seed_gives_other_paths():
    assert np.linalg.norm(menagerie(1).centers(5) - menagerie(2).centers(5), axis=1).mean() > 5


@pytest.mark.parametrize("seed", range(3))
def test_ten_minutes_clear_of_obstacles_and_each_other(seed):
    herds = menagerie(seed)
    frames = [herds.instances(time_s) for time_s in np.arange(0, 600, 0.31)]
    species = [make_species(name) for name in SPECIES_NAMES]
    reach_m = reaches_m(frames[0], species)
    x, _, z = np.array([frame.rows[:, :3] for frame in frames]).T
    assert (to_obstacles_m(x, z) > reach_m[:, None]).all()
    one, other = np.triu_indices(len(herds), 1)
    apart_m = np.hypot(x[one] - x[other], z[one] - z[other]).min(1)
    assert (apart_m > reach_m[one] + reach_m[other]).all()

    for frame in frames[::100]:
        for row, model, pose in zip(frame.rows, frame.models, frame.joints, strict=True):
            points = skin(species[model].model.levels[1].meshes[0], pose)
            points = row[:3] + rotate(row[4:8], points) * row[3]
            assert to_obstacles_m(points[:, 0], points[:, 2]).min() > 0

    # Standing still would pass all of that, so each must get about in every two minutes.
    for span_x, span_z in zip(np.array_split(x, 5, 1), np.array_split(z, 5, 1), strict=True):
        assert np.hypot(np.ptp(span_x, axis=1), np.ptp(span_z, axis=1)).min() > 2


@pytest.mark.parametrize("name", ["desert", "forest", "island", "warehouse", "gallery"])
def test_ten_minutes_clear_of_a_scenes_obstacles(name):
    scene = load_scene(name)
    species = {herd.model: herd.species for herd in scene.herds}
    for seed in range(2):
        herds = Herds(scene.herds, scene.pasture, seed)
        x, _, z = np.array([herds.instances(t).rows[:, :3] for t in np.arange(0, 600, 1.1)]).T
        room_m = scene.ground.sample(scene.ground.clearance_m, x, z).min(1)
        assert (room_m > reaches_m(herds.instances(0), species)).all()


@pytest.mark.parametrize("name", SPECIES_NAMES)
def test_planted_feet_stay_put_on_the_hills(name):
    species = make_species(name)
    mesh = species.model.levels[0].meshes[0]
    feet = [k for k, joint in enumerate(JOINTS) if joint.endswith("foot")]
    soles = [mesh.positions[(mesh.joints[:, 0] == k) & (mesh.positions[:, 1] < 1e-4)] for k in feet]
    toes = np.array([[*sole[sole[:, 2].argmin()], 1] for sole in soles])
    herds = Herds([Herd(species, 0, 8, (0, 0), 17)], PARK, 0)
    frames = [herds.instances(frame / 30) for frame in range(900)]
    tracks = np.array([in_world(f, np.vecdot(f.joints[:, feet], toes[:, None])) for f in frames])

    # In a walk at least two feet are always down, through starts, stops and turns as well.
    steps_m = np.linalg.norm(np.diff(tracks, axis=0), axis=-1)
    assert steps_m.mean() * 30 > 0.15
    assert np.sort(steps_m)[..., :2].mean() < 0.05 * steps_m.mean()
    heights_m = np.sort(tracks[..., 1] - hills_m(tracks[..., 0], tracks[..., 2]))
    assert np.abs(heights_m[..., :2]).max() < 0.025 * species.size_m[1]


def test_nothing_jumps_between_frames():
    herds = menagerie(0)
    frames = [herds.instances(frame / 90) for frame in range(2700)]
    assert np.abs(np.diff([frame.rows for frame in frames], axis=0)).max() < 0.02
    assert np.abs(np.diff([frame.joints for frame in frames], axis=0)).max() < 0.2


def test_a_removed_animal_is_gone_from_then_on_and_leaves_the_others_alone():
    herds, untouched = menagerie(0), menagerie(0)
    herds.remove(2, 4.0)
    assert_same(herds.instances(3.9), untouched.instances(3.9))
    assert np.flatnonzero(~herds.present(9.0)).tolist() == [2]
    assert np.array_equal(herds.instances(9.0).rows, np.delete(untouched.instances(9.0).rows, 2, 0))
    assert len(herds.instances(9.0).joints) == len(herds) - 1


def test_memory_stays_bounded(monkeypatch):
    monkeypatch.setattr("foveal.scenes.animals.herd.MAX_CHECKPOINTS", 4)
    herds, sizes = menagerie(0), []
    for end_s in (64, 512):
        for time_s in range(end_s - 5, end_s):
            herds.centers(time_s)
        sizes.append(len(pickle.dumps(herds)))
    assert sizes[1] < sizes[0] + 2000
    assert_same(herds.instances(70), menagerie(0).instances(70))


def test_speed_sets_the_pace():
    def fastest_m_s(speed):
        herds = Herds([Herd(make_species("dog"), 0, 6, (0, 0), 17, speed)], PARK, 0)
        return np.linalg.norm(np.diff([herds.centers(t) for t in range(20)], axis=0), axis=2).max()

    assert fastest_m_s(2) == pytest.approx(2 * fastest_m_s(1), rel=0.1)


def test_no_animals():
    herds = Herds([], PARK, 0)
    assert herds.centers(1).shape == (0, 3)
    assert len(herds.instances(1).rows) == 0


@pytest.mark.parametrize(("count", "center"), [(30, (-9, -9)), (1, (9, 8))])
def test_a_herd_with_no_room_is_refused(count, center):
    with pytest.raises(FovealError, match=f"of the {count} in the horse herd within 3 m"):
        Herds([Herd(make_species("horse"), 0, count, center, 3)], PARK, 0)
