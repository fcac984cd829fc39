import numpy as np
import pytest
from gltf_files import Gltf, data_uri, png
from places import FLOOR, STANDING, save_blocks, yard

from foveal.core.errors import FovealError
from foveal.core.frame import Controls
from foveal.geometry import gaze_positions_deg, rotate
from foveal.scenes.catalog import load_scene
from foveal.scenes.world import World


def seen_deg(scene, start):
    """Where the middle of the file's first model lies from a start, and its angular radius."""
    world, model = World(scene, 0, start), scene.scenery.models[0]
    row = (
        world.movers(0, STANDING, Controls()).rows[0]
        if scene.motion
        else scene.scenery.fixed.rows[0]
    )
    middle = row[:3] + rotate(row[4:8], model.center) * row[3]
    local = (world.rig(0, STANDING) @ STANDING).inverse().apply(middle)
    return gaze_positions_deg(local), np.degrees(model.radius_m * row[3] / np.linalg.norm(local))


@pytest.mark.parametrize("size", [0.01, 1, 3000])
def test_a_bare_object_of_any_size_is_in_view_from_every_start(tmp_path, size):
    path = save_blocks(tmp_path / "thing.glb", (np.array([9, -4, 2]) * size, [size] * 3))
    for start in range(4):
        place_deg, radius_deg = seen_deg(load_scene(str(path)), start)
        assert np.abs(place_deg).max() < 15
        assert 20 < radius_deg < 35


def test_an_animated_file_moves(tmp_path):
    file = Gltf()
    file.animate("rise", 0, "translation", [0, 2], [[0, 0, 0], [0, 1, 0]])
    scene = load_scene(str(file.save(tmp_path / "rising.gltf")))
    rises = [World(scene, 0).movers(t, STANDING, Controls()).joints[0, 0, 1, 3] for t in (0, 1)]
    assert rises == pytest.approx([0, 0.5], abs=0.01)
    assert np.abs(seen_deg(scene, 0)[0]).max() < 20


def test_a_bare_room_is_entered_and_its_furniture_is_not_walkable(tmp_path):
    walls = [((x, 7, 0), (0.2, 3, 10)) for x in (-5, 5)] + [
        ((0, 7, z), (10, 3, 0.2)) for z in (-5, 5)
    ]
    slabs = [((0, y, 0), (10, 0.2, 10)) for y in (6.8, 10)]
    table, wardrobe = ((0, 7.7, 0), (2, 0.05, 1)), ((3, 7, 3), (2, 2.4, 2))
    scene = load_scene(str(save_blocks(tmp_path / "room.glb", *walls, *slabs, table, wardrobe)))
    assert [start.position[1] for start in scene.starts] == pytest.approx([7] * 4)
    assert len({start.position for start in scene.starts}) == 4
    assert [scene.ground.room_m(*at) > 0 for at in ((-3, 0), (0, 0), (3, 3), (6, 0))] == [
        1,
        0,
        0,
        0,
    ]


def test_steps_can_be_climbed_and_a_platform_without_them_cannot(tmp_path):
    steps = [((0, 0, -5 - 0.2 * k), (3, 0.15 * (k + 1), 6 - 0.4 * k)) for k in range(5)]
    scene = load_scene(yard(tmp_path, blocks=[FLOOR, *steps, ((8, 0, 0), (3, 0.75, 3))]))
    assert scene.solids.footing(0, -6)[1] == pytest.approx(0.75)
    assert scene.ground.room_m(0, -6) > 1
    assert scene.ground.room_m(8, 0) == 0


def test_a_wide_land_is_surveyed_round_the_starts(tmp_path):
    scene = load_scene(
        yard(tmp_path, "starts = [{at = [900, 0]}]", [((0, -1, 0), (4000, 1, 4000))])
    )
    assert [scene.ground.room_m(x, 0) > 0 for x in (0, 850, 950, 970)] == [0, 1, 1, 0]


def test_a_file_with_starts_but_no_floor_keeps_its_place_and_gets_one(tmp_path):
    scene = load_scene(yard(tmp_path, blocks=[((5, 0, -5), (1, 4, 1))]))
    assert [scene.ground.room_m(*at) > 0 for at in ((5, -5), (0, 0))] == [0, 1]


@pytest.mark.parametrize(("alphas", "walkable"), [((255, 0), True), ((255, 255), False)])
def test_low_cut_out_plants_are_walked_through_but_a_solid_mask_is_not(tmp_path, alphas, walkable):
    file = Gltf([(-2, 0, -3), (2, 0, -3), (0, 0.6, -3)])
    file.attribute("TEXCOORD_0", [(0, 0), (0.4, 0), (0, 1)])
    file.texture(data_uri(png(np.uint8([[(0, 99, 0, a) for a in alphas]]))), alphaMode="MASK")
    path = yard(tmp_path)
    file.save(tmp_path / "yard.glb")
    assert (load_scene(path).ground.room_m(0, -3) > 0.25) == walkable


def test_too_much_surface_is_refused(tmp_path):
    storeys = [((0, 3 * level, 0), (120, 0.2, 120)) for level in range(20)]
    with pytest.raises(FovealError, match="m² of surface, past the limit"):
        load_scene(str(save_blocks(tmp_path / "tower.glb", *storeys)))


def test_every_sample_model_is_in_view(public_data):
    paths = sorted(public_data("gltf").rglob("*.gl[bt]*"))
    assert len(paths) == 16
    for path in paths:
        assert np.abs(seen_deg(load_scene(str(path)), 0)[0]).max() < 30, path
