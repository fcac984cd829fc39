"""The built-in scenes, checked against their own triangles and pixels."""

from dataclasses import replace

import numpy as np
import pytest
from places import STANDING
from scipy.spatial import KDTree
from screenshots import assert_screenshot

from foveal.app.bench.scenes import TABLE_1, shares_in_view
from foveal.core.foveation import PRESETS
from foveal.core.frame import Controls
from foveal.core.headset import Eye
from foveal.core.prompt import Prompt
from foveal.core.scenery import Instances
from foveal.core.shot import Shot
from foveal.geometry import Fov, Gaze, Pose, rotate
from foveal.render.still import render_stills
from foveal.scenes.catalog import load_scene, scene_names
from foveal.scenes.surface import corners, spread
from foveal.scenes.world import World

WORLDS = [name for name in scene_names() if name != "game"]
WATER_M = {"forest": -0.55, "desert": -0.5, "island": 0.0}


def shot(world, time_s, head, eye):
    view = (world.rig(time_s, head) @ head, (eye,), Gaze(), PRESETS["off"])
    return Shot(world.scene.scenery, world.movers(time_s, head, Controls()), time_s, *view)


@pytest.mark.parametrize("name", scene_names())
def test_screenshot(request, name):
    world, eye = World(load_scene(name), 0), Eye(Pose(), Fov.symmetric(58, 16 / 9), (320, 180))
    view = replace(shot(world, 12, STANDING, eye), prompt=Prompt(caption=world.caption(12)))
    assert_screenshot(request, f"scene-{name}", render_stills([view])[0][0], least_db=29)


@pytest.mark.parametrize("name", WORLDS)
def test_reported_positions_fall_on_the_animals_pixels(name):
    """A telescope is aimed at each report, and its middle must change when the animals go."""
    scene, shots = load_scene(name), []
    wide = [Eye(Pose(), Fov.symmetric(110, 1), (16, 16))]
    for start in range(4):
        world = World(scene, 0, start)
        for time_s in range(0, 30, 5):
            head = Pose.looking(STANDING.position, time_s * 12, -5)
            for x_deg, y_deg, distance_m in world.nearest(time_s, head, wide).tolist():
                if distance_m:
                    x, y, half = *np.tan(np.radians([x_deg, y_deg])), 0.08 / distance_m
                    fov = Fov(x - half, x + half, y - half, y + half)
                    shots.append(shot(world, time_s, head, Eye(Pose(), fov, (16, 16))))
    shots = shots[:: len(shots) // 16]
    pictures = render_stills([tinted(view, tint) for view in shots for tint in (0, 4)])
    change = np.abs(np.diff(np.reshape(pictures, (-1, 2, 16, 16, 3)).astype(int), axis=1))
    on_animal = change[:, 0, 6:10, 6:10].max((1, 2, 3)) > 20
    # Grass and ferns hide nothing from the ray, and can cover a few pixels.
    assert on_animal.mean() >= (0.9 if name in WATER_M else 1)


def tinted(view, tint):
    rows = view.movers.rows.copy()
    rows[:, 8:11] = tint
    return replace(view, movers=Instances(view.movers.models, rows, view.movers.joints))


def obstacles(scene):
    """Points (n, 2) on everything that is not leaves, between an animal's knees and its back."""
    fixed, points = scene.scenery.fixed, []
    for index, model in enumerate(scene.scenery.models):
        rows = fixed.rows[(fixed.models == index) & (np.abs(fixed.rows[:, :3]).max(1) < 55)]
        if model.radius_m > 40 or model.name in ("ground", "water", "far butte"):
            continue
        for mesh in (mesh for mesh in model.levels[0].meshes if not mesh.material.foliage):
            for local in spread(corners(mesh), 0.2):
                turned = rotate(rows[:, None, 4:8], local[local[:, 1] < 6]) * rows[:, None, 3:4]
                points.append((turned + rows[:, None, :3]).reshape(-1, 3))
    x, y, z = np.concatenate(points).T
    above_m = y - scene.ground.sample(scene.ground.height_m, x, z)
    return np.c_[x, z][(above_m > 0.3) & (above_m < 1.5)]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(WORLDS)))
def test_no_animal_enters_an_obstacle_or_the_water_in_ten_minutes(seed, name):
    scene = load_scene(name)
    herds = World(scene, seed).herds
    rows = np.array([herds.instances(time_s).rows for time_s in np.arange(0, 600, 1.0)])
    reach_m = rows[0, :, 3] * [h.species.reach_m for h in scene.herds for _ in range(h.count)]
    assert 0 <= (KDTree(obstacles(scene)).query(rows[..., [0, 2]])[0] - reach_m).min() < 1
    assert rows[..., 1].min() > WATER_M.get(name, -1e-6)
    assert np.linalg.norm(np.diff(rows[..., :3], axis=0), axis=2).sum(0).min() > 30


def test_the_herds_are_near_the_papers_table_1():
    shares = np.mean([shares_in_view(load_scene(name), 200) for name in WORLDS], axis=0)
    np.testing.assert_allclose(shares, TABLE_1, atol=0.1)


@pytest.mark.parametrize("name", WORLDS)
def test_there_are_four_starts_with_room(name):
    scene = load_scene(name)
    assert [scene.ground.room_m(*start.position[::2]) > 0.8 for start in scene.starts] == [True] * 4


def test_the_seed_lays_out_the_plants():
    first, second = (load_scene("desert", seed).scenery.fixed.rows for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_the_game_has_more_targets_than_two_hits_a_second_can_clear():
    scene = load_scene("game")
    assert len(scene.game.targets.models) > 2 * scene.game.seconds == 240
