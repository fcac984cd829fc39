import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from foveal.core.scenery import Level, Material
from foveal.scenes import cache
from foveal.scenes.shapes import box


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAL_HOME", str(tmp_path))
    return tmp_path / "cache" / "scenes"


def picture(value):
    return Material(np.full((128, 128, 4), value, np.uint8))


def test_what_was_shared_is_still_shared(folder):
    material = picture(7)
    cache.store("key", Level(tuple(box((x, 0, 0), (1, 1, 1), material) for x in (0, 5))))
    level = cache.fetch("key")
    assert level.meshes[0].material is level.meshes[1].material
    assert (level.from_m, level.meshes[1].positions.max()) == (np.inf, 5.5)
    np.testing.assert_array_equal(level.meshes[0].material.texture, material.texture)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + b"x" + b[901:]]
)
def test_a_damaged_file_is_a_miss(folder, damage):
    cache.store("key", picture(7))
    (folder / "key.npz").write_bytes(damage((folder / "key.npz").read_bytes()))
    assert cache.fetch("key") is None


def test_only_foveals_data_types_are_built(folder):
    folder.mkdir(parents=True)
    nodes = json.dumps([["builtins", "dict", {}]]).encode()
    np.savez(folder / "key.npz", nodes=np.frombuffer(nodes, np.uint8))
    assert cache.fetch("key") is None


def test_writers_at_once_leave_one_whole_file(folder):
    def write_and_read(value):
        cache.store("key", picture(value))
        return cache.fetch("key")

    with ThreadPoolExecutor(6) as pool:
        found = [each for each in pool.map(write_and_read, range(36)) if each]
    assert found
    assert all(np.ptp(each.texture) == 0 for each in found)
    assert [path.name for path in folder.iterdir()] == ["key.npz"]


def test_the_least_recently_used_go_first(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 150_000)
    for age, key in enumerate("ab"):
        cache.store(key, picture(0))
        os.utime(folder / f"{key}.npz", (age, age))
    cache.fetch("a")
    cache.store("c", picture(0))
    assert sorted(path.stem for path in folder.iterdir()) == ["a", "c"]


def test_a_cache_that_cannot_be_written_is_only_a_warning(folder, caplog):
    folder.parent.write_text("a file where the folder should be")
    cache.store("key", picture(0))
    assert cache.fetch("key") is None
    assert "not cached" in caplog.text
