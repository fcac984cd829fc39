import numpy as np
import pytest
from gltf_files import TRIANGLE, Gltf, data_uri, png
from portraits import shot
from pytest import approx

from foveal.core.scenery import Instances, Lighting, Scenery
from foveal.render.still import render_stills
from foveal.scenes.animals.species import skin
from foveal.scenes.gltf.environment import load_environment

HALF = 0.5**0.5
SQUARE = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
CHECKS = data_uri(png(np.array([[[255, 0, 0, 255], [0, 0, 255, 0]]], np.uint8)))


# The share of its picture that each sample covers, and its mean colour, from renders that were
# looked at. The pictures themselves are not ours to keep.
LOOKS = {
    "AnimatedMorphCube": (0.599, 186, 189, 194),
    "BoxInterleaved": (0.599, 210, 0, 0),
    "Cat": (0.190, 205, 207, 212),
    "Deer": (0.112, 127, 89, 65),
    "Fox": (0.113, 171, 118, 57),
    "Horse": (0.112, 100, 73, 49),
    "Husky": (0.135, 86, 89, 87),
    "InterpolationTest": (0.173, 206, 208, 213),
    "NegativeScaleTest": (0.510, 108, 132, 196),
    "OrientationTest": (0.513, 136, 185, 219),
    "RiggedFigure": (0.163, 196, 199, 204),
    "RiggedSimple": (0.127, 128, 190, 118),
    "SimpleSkin": (0.197, 228, 231, 234),
    "SimpleSparseAccessor": (0.243, 227, 230, 233),
    "TextureCoordinateTest": (0.495, 105, 132, 60),
    "TriangleWithoutIndices": (0.239, 228, 231, 234),
}


@pytest.fixture
def load(tmp_path):
    return lambda gltf: load_environment(gltf.save(tmp_path / "scene.glb"))


@pytest.fixture
def mesh_of(load):
    def only_mesh(gltf):
        (model,) = load(gltf).models
        (mesh,) = model.levels[0].meshes
        return mesh

    return only_mesh


def corners(mesh):
    return mesh.positions[mesh.triangles].reshape(-1, 3)


def fronts(mesh):
    a, b, c = mesh.positions[mesh.triangles.T]
    return np.cross(b - a, c - a)


def moving(environment, time_s):
    (mesh,) = environment.motion.model.levels[0].meshes
    return skin(mesh, environment.motion.pose(time_s))


@pytest.fixture(scope="module")
def samples(public_data):
    """Each sample model's picture by name, black where there is nothing."""
    paths = sorted(public_data("gltf").rglob("*.gl*"), key=lambda path: path.name)
    assert len(paths) == len(LOOKS)
    shots = []
    for path in paths:
        found = load_environment(path)
        size = np.subtract(found.high, found.low)
        scale, count = 2 / np.linalg.norm(size), len(found.models)
        offset = -(found.low + size / 2) * scale
        models, movers = found.models, Instances.place(0, [])
        if found.motion:
            models += (found.motion.model,)
            movers = found.motion.join(Instances.place(count, offset, scales=scale), movers, 0.6)
        fixed = Instances.place(np.arange(count), [offset] * count, scales=scale)
        light = Lighting(zenith=(0, 0, 0), horizon=(0, 0, 0), clouds=0, sun_color=(1, 1, 1))
        scenery = Scenery(models, fixed, light, ((-2, -2, -2), (2, 2, 2)))
        shots.append(shot(scenery, movers, (0, 0, 0), 4.8, (128, 128), -25))
    return {p.stem: eyes[0] for p, eyes in zip(paths, render_stills(shots), strict=True)}


@pytest.mark.parametrize("name", LOOKS)
def test_a_sample_model_keeps_its_shape_and_colour(samples, name):
    covered = samples[name].max(2) > 20
    share, *color = LOOKS[name]
    assert covered.mean() == approx(share, rel=0.06)
    assert samples[name][covered].mean(0) == approx(color, abs=10)


def test_the_texture_sample_has_each_colour_in_its_corner(samples):
    picture = samples["TextureCoordinateTest"]
    lit = picture[[45, 45, 95, 95], [35, 95, 35, 95]] > 150
    assert lit.tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_the_negative_scale_sample_shows_ticks_and_no_crosses(samples):
    red, green, blue = samples["NegativeScaleTest"].astype(int).transpose(2, 0, 1)
    assert (green - np.maximum(red, blue) > 30).sum() > 10
    assert not (red - np.maximum(green, blue) > 30).any()


def test_transforms_compose_down_the_tree(mesh_of):
    lift = np.eye(4)
    lift[1, 3] = 10
    child = {
        "mesh": 0,
        "translation": [5, 0, 0],
        "rotation": [0, 0, HALF, HALF],
        "scale": [2, 3, 1],
    }
    gltf = Gltf(nodes=[{"matrix": lift.T.ravel().tolist(), "children": [1]}, child, {"mesh": 0}])
    assert corners(mesh_of(gltf)) == approx(np.array([[5, 10, 0], [5, 12, 0], [2, 10, 0]]))


@pytest.mark.parametrize("scale", [[-1, 1, 1], [1, 1, -1], [4, 1, 0.5], [-1, -2, -3]])
def test_normals_and_winding_agree_under_any_scale(mesh_of, scale):
    gltf = Gltf(np.eye(3), nodes=[{"mesh": 0, "scale": scale}])
    gltf.attribute("NORMAL", np.full((3, 3), 3**-0.5))
    mesh = mesh_of(gltf)
    expected = 1 / np.array(scale) / np.linalg.norm(1 / np.array(scale))
    assert mesh.normals[0] == approx(expected)
    assert fronts(mesh)[0] / np.linalg.norm(fronts(mesh)) == approx(expected)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_strips_and_fans_get_flat_normals(mesh_of, mode, order):
    gltf = Gltf(SQUARE)
    gltf.primitive |= {"mode": mode, "indices": gltf.accessor(order, "uint16")}
    mesh = mesh_of(gltf)
    assert fronts(mesh).tolist() == [[0, 0, 1]] * 2
    assert (mesh.normals == (0, 0, 1)).all()


def test_default_morph_weights_apply(mesh_of):
    gltf = Gltf()
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 4]] * 3)}]
    gltf["meshes"][0]["weights"] = [0.5]
    assert mesh_of(gltf).positions[:, 2].tolist() == [2, 2, 2]


def test_vertex_colours_multiply_the_factor(mesh_of):
    gltf = Gltf()
    gltf.attribute("COLOR_0", [[65535, 0, 13107, 0]] * 3, "uint16", normalized=True)
    gltf.material(pbrMetallicRoughness={"baseColorFactor": [0.5, 1, 1, 0]})
    mesh = mesh_of(gltf)
    assert mesh.colors[0] == approx([0.5, 0, 0.2])
    assert mesh.material.alpha_cutoff is None  # An opaque material ignores alpha.


@pytest.mark.parametrize(("wrap", "name"), [(33071, "clamp"), (33648, "mirror"), (10497, "repeat")])
def test_masks_and_wrapping(mesh_of, wrap, name):
    gltf = Gltf()
    mask = {"alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": True}
    gltf.texture(CHECKS, {"wrapS": wrap, "wrapT": wrap}, **mask)
    material = mesh_of(gltf).material
    assert (material.alpha_cutoff, material.two_sided, material.wrap) == (0.3, True, name)
    assert material.texture[0, :, 3].tolist() == [255, 0]


def test_clear_glass_is_left_out(mesh_of):
    gltf = Gltf()
    gltf["meshes"][0]["primitives"].append(dict(gltf.primitive))
    gltf.material(alphaMode="BLEND", pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 0.2]})
    assert len(mesh_of(gltf).triangles) == 1


def test_texture_transform_picks_the_lower_left_quarter_as_in_its_specification(mesh_of):
    gltf = Gltf()
    gltf.attribute("TEXCOORD_0", np.zeros((3, 2)))
    gltf.attribute("TEXCOORD_1", [[0, 0], [1, 0], [0, 1]])
    turn = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5], "texCoord": 1}
    gltf.texture(CHECKS, reference={"extensions": {"KHR_texture_transform": turn}})
    assert mesh_of(gltf).uvs == approx(np.array([[0, 1], [0, 0.5], [0.5, 1]]), abs=1e-6)


@pytest.mark.parametrize(("glow", "unlit", "color"), [(0.9, True, 0.9), (0.05, False, 0.2)])
def test_a_surface_glows_if_that_outshines_its_colour(mesh_of, glow, unlit, color):
    gltf = Gltf()
    gltf.material(emissiveFactor=[glow] * 3, pbrMetallicRoughness={"baseColorFactor": [0.2] * 4})
    mesh = mesh_of(gltf)
    assert (mesh.material.unlit, mesh.colors[0, 0]) == (unlit, approx(color))


def test_a_skin_ignores_its_own_node_and_keeps_the_four_strongest_joints(mesh_of):
    joints = [{"translation": [0, 0, z]} for z in (100, 1, 1, 3, 3)]
    holder = {"mesh": 0, "skin": 0, "translation": [50, 0, 0], "children": []}
    gltf = Gltf(nodes=[holder, *joints], skins=[{"joints": [1, 2, 3, 4, 5]}])
    gltf.attribute("JOINTS_0", [[0, 1, 2, 3]] * 3, "uint8")
    gltf.attribute("WEIGHTS_0", [[0.04, 0.24, 0.24, 0.24]] * 3)
    gltf.attribute("JOINTS_1", [[4, 0, 0, 0]] * 3, "uint8")
    gltf.attribute("WEIGHTS_1", [[0.24, 0, 0, 0]] * 3)
    assert corners(mesh_of(gltf)) == approx(np.add(TRIANGLE, (0, 0, 2)))


@pytest.mark.parametrize(
    ("interpolation", "heights", "expected"),
    [("STEP", [0, 8], 0), ("LINEAR", [0, 8], 2), ("CUBICSPLINE", [9, 0, 16, 0, 8, 9], 5.75)],
)
def test_clips_interpolate_and_loop(load, interpolation, heights, expected):
    gltf = Gltf()
    gltf.animate("rise", 0, "translation", [0, 2], np.outer(heights, (0, 1, 0)), interpolation)
    environment = load(gltf)
    for time_s in (0.5, 4.5):
        assert moving(environment, time_s)[0] == approx([0, expected, 0], abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_rotations_turn_evenly_the_short_way(load, sign):
    gltf = Gltf()
    end = sign * np.array([0, 0, np.sin(np.radians(80)), np.cos(np.radians(80))])
    gltf.animate("spin", 0, "rotation", [0, 2], [[0, 0, 0, 1], end])
    x, y, _ = moving(load(gltf), 0.5)[1]
    assert np.degrees(np.arctan2(y, x)) == approx(40, abs=0.01)


def test_each_object_loops_at_its_own_rate_and_a_rival_clip_is_left_out(load):
    gltf = Gltf(nodes=[{"mesh": 0}] * 3, scenes=[{"nodes": [0, 1, 2]}])
    for node, length_s in ((0, 1), (1, 3), (0, 7)):
        gltf.animate("rise", node, "translation", [0, length_s], [[0, 0, 0], [0, length_s, 0]])
    environment = load(gltf)
    assert moving(environment, 2.5)[::3, 1] == approx([0.5, 2.5], abs=1e-4)
    assert len(environment.models) == 1


def test_motion_joins_the_animals_in_one_skinned_group(load):
    gltf = Gltf()
    gltf.animate("rise", 0, "translation", [0, 1], [[0, 0, 0], [0, 1, 0]])
    animals = Instances.place(7, np.zeros((2, 3)), joints=np.ones((2, 5, 3, 4), np.float32))
    joined = load(gltf).motion.join(Instances.place(3, (0, 0, 0)), animals, 0.5)
    assert joined.models.tolist() == [3, 7, 7]
    assert joined.joints[0, 0, 1, 3] == approx(0.5, abs=1e-4)
    assert np.array_equal(joined.joints[1:], animals.joints)
