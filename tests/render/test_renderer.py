from contextlib import closing
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from charts import eccentricity_deg, model, scenery, speckle, square, wall
from scipy import ndimage

from foveal.core.foveation import PRESETS, foveation_preset
from foveal.core.headset import HEADSETS
from foveal.core.prompt import Dot, Prompt
from foveal.core.scenery import Instances, Level, Lighting, Material
from foveal.core.shot import Shot
from foveal.geometry import Gaze, Pose, axis_rotation
from foveal.render.context import offscreen_context
from foveal.render.renderer import Renderer
from foveal.render.target import Target

SMALL = tuple(replace(eye, hidden=None) for eye in HEADSETS["canted"].resized((240, 240)).eyes)


@pytest.fixture(scope="module")
def draw():
    gl = offscreen_context()

    def pictures(world, mode="off", *, eyes=SMALL, samples=4, linear=False, **changes):
        offscreen_context()
        foveation = PRESETS[mode] if isinstance(mode, str) else mode
        shot = replace(Shot(world, None, 0.0, Pose(), eyes, Gaze(), foveation), **changes)
        targets = [replace(Target.create(gl, eye.size), linear=linear) for eye in eyes]
        renderer.draw(shot, targets, samples)
        result = [target.read().astype(int) for target in targets]
        for target in targets:
            target.release()
        assert gl.error == "GL_NO_ERROR"
        return result

    with closing(Renderer(gl)) as renderer:
        pictures.renderer = renderer
        yield pictures
        offscreen_context()


@pytest.mark.parametrize("mode", PRESETS)
@pytest.mark.parametrize(("linear", "stored"), [(False, 188), (True, 128)])
def test_half_of_white_is_encoded_exactly_once_everywhere(draw, mode, linear, stored):
    for picture in draw(HALF_WHITE, mode, linear=linear, fovea=Gaze(20, -10)):
        assert np.abs(picture - stored).max() <= 1


HALF_WHITE = wall(color=(0.5, 0.5, 0.5))


@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize("mode", ["paper", "tracked", "quad-views"])
def test_no_mask_shows_wherever_the_gaze_and_the_head_go(draw, mode, samples):
    random = np.random.default_rng(1)
    gazes = [Gaze(*random.uniform(-70, 70, 2)) for _ in range(6)] + [Gaze(float("nan"), 1e9)]
    for step, gaze in enumerate(gazes):
        head = Pose.looking((0, 0, 0), 1.4 * step - 4, 0.6 * step)
        (picture,) = draw(HALF_WHITE, mode, eyes=SMALL[1:], samples=samples, fovea=gaze, head=head)
        assert np.abs(picture - 188).max() <= 1, gaze


def test_the_lens_mask_saves_its_share_and_spoils_no_visible_pixel(draw):
    eyes = HEADSETS["vive"].resized((270, 300)).eyes[:1]
    meters = draw.renderer.meters
    draw(HALF_WHITE, eyes=eyes)
    meters.enabled = True
    (off,) = draw(HALF_WHITE, eyes=eyes)
    meters.wait()
    meters.enabled = False
    assert meters.scene_samples() / (270 * 300 * 4) == pytest.approx(0.83, abs=0.005)
    visible = off[..., 0] >= 187
    for mode in ("paper", "tracked"):
        (picture,) = draw(HALF_WHITE, mode, eyes=eyes, fovea=Gaze(30, 30))
        assert np.abs(picture[visible] - 188).max() <= 1


@pytest.mark.parametrize("gaze", [Gaze(0, 0), Gaze(22, -14)])
def test_the_border_lies_outside_the_fovea_and_is_60_pixels_wide(draw, gaze):
    eye = replace(HEADSETS["vive"].eyes[0], hidden=None)
    world = wall(Material(speckle(), unlit=True), repeats=20)
    (off,), (paper,) = (draw(world, mode, eyes=(eye,), fovea=gaze) for mode in ("off", "paper"))
    (coarse,) = draw(
        world, foveation_preset("paper", fovea_deg=1), eyes=(eye,), fovea=Gaze(-60, 60)
    )
    outside_px = ndimage.distance_transform_edt(eccentricity_deg(eye, gaze) > 20).round()
    detail, shown = (off - coarse)[..., 1], (paper - coarse)[..., 1]
    rings = np.arange(80)
    share = ndimage.sum(detail * shown, outside_px, rings) / ndimage.sum(
        detail**2, outside_px, rings
    )
    assert share == pytest.approx(np.clip(1 - rings / 60, 0, 1), abs=0.025)


def test_a_border_in_degrees_ends_at_that_angle(draw):
    world, gaze = wall(Material(speckle(), unlit=True), repeats=8), Gaze(-10, 5)
    wide, narrow = (
        draw(world, foveation_preset("paper", blend_deg=width), fovea=gaze)[0] for width in (8, 0)
    )
    changed = eccentricity_deg(SMALL[0], gaze)[np.abs(wide - narrow)[..., 0] > 2]
    assert (changed.min(), changed.max()) == pytest.approx((20, 28), abs=0.7)


@pytest.mark.parametrize("mode", ["paper", "tracked"])
def test_the_periphery_stays_still_as_the_gaze_moves(draw, mode):
    world, gazes = wall(Material(speckle(), unlit=True), repeats=4), (Gaze(5, 0), Gaze(5.7, 0.4))
    foveation = foveation_preset(mode, blend_px=4)
    before, after = (draw(world, foveation, fovea=gaze)[0] for gaze in gazes)
    angle = eccentricity_deg(SMALL[0], gazes[0])
    still = (angle > 36) | ((angle > 25) & (angle < 28))
    assert before[still].std() > 5
    assert np.abs(before - after)[still].max() <= 2


def test_every_layer_is_antialiased(draw):
    tilted = Instances.place(0, (0, 0, -3), axis_rotation((0, 0, 1), 10))
    night = Lighting(zenith=(0, 0, 0), horizon=(0, 0, 0), sun_color=(0, 0, 0), haze_m=1e9)
    world = scenery([model(square(color=(0.7, 0.7, 0.7)))], tilted, night)
    far_away = {"fovea": Gaze(-60, 60), "eyes": SMALL[:1]}
    for mode in ("off", "paper"):
        smooth, jagged = (draw(world, mode, samples=n, **far_away)[0][..., 0] for n in (4, 0))
        # Along a straight edge the lit area grows evenly, unless the edge has steps.
        roughness = [
            np.diff((picture[:120, 145:180] ** 2.2).sum(axis=0), 2).std()
            for picture in (smooth, jagged)
        ]
        assert roughness[0] < 0.6 * roughness[1]


def test_an_object_at_the_edge_of_one_canted_eye_is_drawn_in_it(draw):
    red = square(0.7, color=(0.7, 0, 0))
    beside = Instances.place(0, (5 * np.tan(np.radians(64)), 0, -5))
    left, right = draw(scenery([model(red)], beside), "paper")
    assert ((right[..., 0] > 200) & (right[..., 2] < 40)).sum() > 20
    assert not (left[..., 2] < 40).any()


@pytest.mark.parametrize(
    ("rule", "coarse_in"),
    [
        ({"from_m": 4.0}, {"off", "paper"}),
        ({"error_m": 0.05}, {"paper"}),
        ({"error_m": 0.2}, set()),
    ],
)
def test_layers_differ_in_detail_only_by_less_than_their_pixel(draw, rule, coarse_in):
    # At 5 m, a pixel spans 0.053 m at full resolution and 0.16 m in the periphery.
    fine, coarse = square(0.4, color=(0.7, 0, 0)), square(0.4, color=(0, 0.7, 0))
    world = scenery([model(fine, Level((coarse,), **rule))], Instances.place(0, (0, 0, -5)))
    for mode in ("off", "paper"):
        (picture,) = draw(world, mode, eyes=SMALL[:1], fovea=Gaze(-60, 60))
        red, green, _ = picture.reshape(-1, 3)[picture[..., 2].argmin()]
        assert (green > red) == (mode in coarse_in)


def test_fixed_and_moving_things_cast_shadows(draw):
    lit = Material()
    light = Lighting((0.6, 0, 0.8), (1, 1, 1), (0.1,) * 3, (0.1,) * 3, haze_m=1e9)
    places = Instances.place([0, 1], [(0, 0, -5), (1.5, 1, -3)])
    world = scenery([model(square(15, lit)), model(square(0.3, lit))], places, light)
    eye = replace(HEADSETS["hires"].resized((200, 200)).eyes[0], pose=Pose(), hidden=None)
    (picture,) = draw(world, eyes=(eye,), movers=Instances.place(1, (1.5, -1, -3)))
    above, between, below = picture[[83, 100, 117], 100, 0]
    assert (above, below) == pytest.approx((89, 89), abs=2)  # 0.1 of white
    assert between > 230


def test_dots_lie_in_their_direction_over_a_neutral_curtain(draw):
    at = Gaze(15, -10)
    eyes = tuple(replace(eye, pose=eye.pose._replace(position=(0, 0, 0))) for eye in SMALL)
    prompt = Prompt(dots=(Dot(at, 3.0),), curtain=True)
    for eye, picture in zip(eyes, draw(HALF_WHITE, "paper", eyes=eyes, prompt=prompt), strict=True):
        angle = eccentricity_deg(eye, at)
        assert (picture[angle > 3.8] == 118).all()
        assert (picture[(angle > 1.6) & (angle < 2.3)] == 255).all()


def test_text_is_the_same_under_any_foveation(draw):
    prompt = Prompt("Which was sharper?", "Interval 1")
    plain = draw(HALF_WHITE)[0]
    off, paper = (
        draw(HALF_WHITE, mode, prompt=prompt, fovea=Gaze(-50, 50))[0] for mode in ("off", "tracked")
    )
    assert (np.abs(off - plain) > 50).any(axis=-1).sum() > 300
    assert np.abs(off - paper).max() <= 1


def test_shaders_are_ascii_because_some_drivers_refuse_other_text_even_in_comments():
    shaders = list(files("foveal").joinpath("shaders").iterdir())
    assert shaders
    assert [shader.name for shader in shaders if not shader.read_bytes().isascii()] == []
