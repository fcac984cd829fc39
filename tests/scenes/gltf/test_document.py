import re
import shutil

import numpy as np
import pytest
from gltf_files import Gltf, data_uri, png

from foveal.core.errors import FovealError
from foveal.scenes.gltf import document
from foveal.scenes.gltf.document import source_files
from foveal.scenes.gltf.environment import load_environment

RED = png(np.full((2, 2, 3), (255, 0, 0), np.uint8))


def refusal(path):
    with pytest.raises(FovealError) as caught:
        load_environment(path)
    assert path.name in str(caught.value)
    return str(caught.value)


def textured(uri):
    gltf = Gltf()
    gltf.texture(uri)
    return gltf


def texture_of(path):
    return load_environment(path).models[0].levels[0].meshes[0].material.texture


@pytest.mark.parametrize("uri", ["d%C3%A9cor/red%20brick.png", "décor\\red brick.png"])
def test_files_beside_it_in_a_folder_with_spaces_and_accents(tmp_path, uri):
    image = tmp_path / "mes scènes" / "décor" / "red brick.png"
    image.parent.mkdir(parents=True)
    image.write_bytes(RED)
    path = textured(uri).save(image.parents[1] / "café.gltf")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert source_files(path) == [path, image]
    assert texture_of(path)[0, 0].tolist() == [255, 0, 0, 255]


def test_a_missing_file_or_texture_is_named(tmp_path):
    assert "no file" in refusal(tmp_path / "absent.glb")
    assert "'bark.png', which is missing" in refusal(textured("bark.png").save(tmp_path / "a.glb"))


@pytest.mark.parametrize("data", [b"", b"words", RED[:45]])
def test_a_broken_texture_is_named(tmp_path, data):
    (tmp_path / "bark.png").write_bytes(data)
    assert "texture 'bark.png'" in refusal(textured("bark.png").save(tmp_path / "a.glb"))


def test_urls_and_absolute_paths_are_refused_even_where_the_file_exists(tmp_path):
    image = tmp_path / "red.png"
    image.write_bytes(RED)
    for uri in (image.as_uri(), image.as_posix(), f"/{image.as_posix()}", "C:\\red.png"):
        assert "reads no URLs" in refusal(textured(uri).save(tmp_path / "a.glb"))


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_file_cut_off_anywhere(tmp_path, name):
    path = textured(data_uri(RED)).save(tmp_path / name)
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        assert "cut off" in refusal(path)


def test_a_cut_off_buffer_is_named(tmp_path, public_data):
    folder = shutil.copytree(public_data("gltf") / "khronos" / "Fox", tmp_path / "Fox")
    (folder / "Fox.bin").write_bytes((folder / "Fox.bin").read_bytes()[:5000])
    with pytest.raises(FovealError, match=r"Fox\.bin is cut off"):
        load_environment(folder / "Fox.gltf")


def test_an_extension_is_refused_only_if_required_and_unsupported(tmp_path):
    draco = ["KHR_draco_mesh_compression"]
    assert draco[0] in refusal(Gltf(extensionsRequired=draco).save(tmp_path / "a.glb"))
    fine = Gltf(extensionsUsed=draco, extensionsRequired=["KHR_materials_unlit"])
    assert load_environment(fine.save(tmp_path / "a.glb")).high == (1, 1, 0)


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        ({"asset": {"version": "1.0"}}, "needs glTF 1.0"),
        ({"asset": {"version": "2.1", "minVersion": "2.1"}}, "needs glTF 2.1"),
        ({"asset": None}, "not glTF 2.0"),
        ({"nodes": [{"mesh": 5}]}, "damaged"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "its own ancestor"),
        ({"nodes": [{"mesh": 0, "scale": [0, 0, 0]}]}, "no size"),
        ({"nodes": [{"mesh": 0, "translation": [0, float("nan"), 0]}]}, "holds NaN"),
        ({"nodes": [{}]}, "no triangles"),
        ({"nodes": [{"mesh": 0}] * 20_001}, "20,001 nodes; the limit is 20,000"),
    ],
)
def test_malformed_trees(tmp_path, tree, words):
    assert words in refusal(Gltf(**tree).save(tmp_path / "a.glb"))


def test_bad_vertices(tmp_path):
    assert "not numbers" in refusal(Gltf([[0, 0, np.inf]] * 3).save(tmp_path / "a.glb"))
    gltf = Gltf()
    gltf.primitive["indices"] = gltf.accessor([0, 1, 9], "uint8")
    assert "damaged" in refusal(gltf.save(tmp_path / "a.glb"))


def test_triangles_are_counted_for_every_copy_before_any_is_read(tmp_path):
    gltf = Gltf(nodes=[{"mesh": 0}] * 2, scenes=[{"nodes": [0, 1]}])
    gltf["accessors"][0]["count"] = 1_800_000
    assert "1,200,000 triangles; the limit is 1,000,000" in refusal(gltf.save(tmp_path / "a.glb"))


def test_limits_on_files_and_textures(tmp_path, monkeypatch):
    (tmp_path / "wide.png").write_bytes(png(np.zeros((1, 8193), np.uint8)))
    assert re.search("8,193 .* 'wide.png'", refusal(textured("wide.png").save(tmp_path / "a.glb")))
    path = textured(data_uri(RED)).save(tmp_path / "a.glb")
    monkeypatch.setattr(document, "MAX_MEGAPIXELS", 0)
    assert "megapixels" in refusal(path)
    monkeypatch.setattr(document, "MAX_FILE_MB", 0)
    assert "limit of 0 MB" in refusal(path)


def test_large_textures_are_reduced_and_keep_their_colour_under_zero_alpha(tmp_path):
    clear = png(np.full((4, 4096, 4), (10, 200, 30, 0), np.uint8))
    texture = texture_of(textured(data_uri(clear)).save(tmp_path / "a.glb"))
    assert texture.shape == (2, 2048, 4)
    assert texture[0, 0].tolist() == [10, 200, 30, 0]


def test_sixteen_bit_grey_is_not_clipped(tmp_path):
    grey = png(np.full((2, 2), 257 * 100, np.uint16))
    assert texture_of(textured(data_uri(grey)).save(tmp_path / "a.glb"))[0, 0, 0] == 100
