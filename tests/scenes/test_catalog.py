import gc
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from places import FLOOR, STANDING, STARTS, WALL, save_blocks, yard

from foveal.core.errors import FovealError
from foveal.core.frame import Controls
from foveal.core.headset import HEADSETS
from foveal.scenes import assembly, catalog
from foveal.scenes.catalog import load_scene, scene_names
from foveal.scenes.world import World


def test_the_built_in_scenes():
    assert scene_names() == ["desert", "forest", "gallery", "game", "island", "warehouse"]


def test_a_scene_is_built_once(tmp_path, monkeypatch):
    path = yard(tmp_path)
    built = load_scene(path, 3)
    monkeypatch.delattr(assembly, "assemble")
    cached = load_scene(built.name, built.seed)
    assert (cached.digest, cached.starts) == (built.digest, built.starts)
    assert cached.scenery.lighting == built.scenery.lighting
    np.testing.assert_array_equal(cached.solids.columns, built.solids.columns)


def test_a_scene_is_freed_without_the_collector_which_the_frame_loop_freezes():
    gc.disable()
    try:
        for _ in ("built", "cached"):
            world = World(load_scene("warehouse", seed=41), 0)
            world.nearest(1, STANDING, HEADSETS["vive"].eyes)
            mesh = world.scene.scenery.models[0].levels[0].meshes[0]
            kept = [weakref.ref(array) for array in (mesh.positions, world.scene.solids.columns)]
            del world, mesh
            assert all(array() is None for array in kept)
    finally:
        gc.enable()


def test_no_change_is_served_stale(tmp_path, monkeypatch):
    path = yard(tmp_path)
    scenes = [load_scene(path), load_scene(path, seed=1)]
    save_blocks(tmp_path / "yard.glb", FLOOR)
    scenes.append(load_scene(path))
    scenes.append(load_scene(yard(tmp_path, STARTS + "\n[light]\nclouds = 0")))
    monkeypatch.setattr(catalog, "GENERATOR", "another")
    scenes.append(load_scene(path))
    assert len({scene.digest for scene in scenes}) == 5
    assert [scene.ground.room_m(0, -5) > 0 for scene in scenes[:3]] == [False, False, True]


def test_a_cached_scene_needs_no_generator_and_no_heavy_library():
    load_scene("warehouse")
    script = (
        "import sys, foveal.scenes.catalog as c; c.load_scene('warehouse'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "foveal.scenes.scene" in loaded
    assert not {"scipy", "pygltflib", "foveal.scenes.assembly"} & set(loaded)


def test_a_file_from_windows_in_an_awkward_folder_reads_like_a_clean_one(tmp_path):
    folder = tmp_path / "Mes scènes (été)"
    (folder / "modèles 3D").mkdir(parents=True)
    save_blocks(folder / "modèles 3D" / "cour.GLB", FLOOR, WALL)
    text = f"# Scène d'été\r\nenvironment = 'modèles 3D\\cour.GLB'\r\n{STARTS}\r\n"
    (folder / "Cour.TOML").write_bytes(text.encode("utf-8-sig"))
    awkward, clean = load_scene(str(folder / "Cour.TOML")), load_scene(yard(tmp_path))
    assert awkward.starts == clean.starts
    np.testing.assert_array_equal(awkward.ground.clearance_m, clean.ground.clearance_m)


def test_a_relative_path_gives_a_name_that_loads_from_anywhere(tmp_path, monkeypatch):
    path = yard(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert Path(path).samefile(load_scene("yard.toml").name)
    assert Path(load_scene("yard.toml").name).is_absolute()


def test_a_built_in_world_lends_its_starts_and_light(tmp_path):
    path = tmp_path / "dusk.toml"
    path.write_text('world = "warehouse"\n[light]\nhaze_m = 9\nlamps = [{at = [0, 2, 0]}]')
    own, built_in = load_scene(str(path)), load_scene("warehouse")
    light, usual = own.scenery.lighting, built_in.scenery.lighting
    assert (own.starts, own.herds) == (built_in.starts, ())
    assert (light.haze_m, light.sun_color, light.lamps[:-1]) == (9, usual.sun_color, usual.lamps)
    assert not World(own, 0).nearest(0, STANDING, HEADSETS["vive"].eyes).any()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("strats = []", "strats: no such key"),
        ("[light]\nsun_colour = '#ffffff'", "light.sun_colour: no such key"),
        ("[light]\nzenith = 'blue'", "light.zenith: 'blue' is not a colour"),
        ("format = 2", "upgrade it to read 2"),
        ("world = 'forest'", "either world"),
        ("scale = 1000", "past the limit of 5000 m"),
        ("starts = [{at = [0, -5]}]", r"start 1 at \[0.0, -5.0\] is not on walkable.*nearest"),
        ("starts = [{at = [900, 0]}]", "start 1 at .* is not on walkable"),
        ("herds = [{species = 'dear'}]", "Did you mean 'deer'"),
        ("herds = [{count = 2}]", "herds.1: give either species or model"),
        ("herds = [{species = 'cat', height_m = 2}]", "only to a model"),
        ("herds = [{model = 'yard.glb'}]", "needs its height_m"),
        ("herds = [{model = 'fox.glb', height_m = 1}]", "there is no .*fox.glb"),
        (
            "herds = [{species = 'cat', count = 400}, {species = 'dog', count = 400}]",
            "limit of 500",
        ),
        ("herds = [{species = 'cat', count = 400, range_m = 2}]", "room for only"),
        ("[game]\nchests = 1000", "room for .* chests and boxes"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, settings, words):
    with pytest.raises(FovealError, match=words) as error:
        load_scene(yard(tmp_path, settings))
    assert "yard.toml" in str(error.value)


@pytest.mark.parametrize(
    ("name", "words"),
    [("Forrest", "Did you mean 'forest'"), ("a.fbx", "export as .glb"), ("a.glb", "no scene file")],
)
def test_what_is_not_a_scene(name, words):
    with pytest.raises(FovealError, match=words):
        load_scene(name)


def test_a_rigged_model_walks_in_a_herd(tmp_path, public_data):
    model = public_data("gltf") / "khronos" / "Fox" / "Fox.gltf"
    path = yard(tmp_path, f"{STARTS}\nherds = [{{model = '{model}', height_m = 0.5, count = 3}}]")
    load_scene(path)
    world = World(load_scene(path), 0)
    places = np.array([world.movers(t, STANDING, Controls()).rows[:, :3] for t in range(40)])
    assert (np.linalg.norm(np.diff(places, axis=0), axis=2).sum(0) > 2).all()
    np.testing.assert_allclose(world.herds.sizes_m[:, 1], 0.5, atol=0.15)
