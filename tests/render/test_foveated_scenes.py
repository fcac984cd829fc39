from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from charts import eccentricity_deg
from screenshots import psnr_db

from foveal.app.bench._tour import SCENES, Tour, geometric_mean
from foveal.app.bench.quality import flicker, turning
from foveal.app.bench.render import compare
from foveal.core.foveation import PRESETS
from foveal.core.headset import HEADSETS
from foveal.geometry import Gaze
from foveal.render.still import render_stills

GAZES = [Gaze(x, y) for x, y in product((-35, 1.3, 35), (-35, -2.7, 35))]


@pytest.fixture(scope="module")
def tour():
    return Tour(None)


def assert_foveae_match(shot, gazes, mode="paper"):
    foveation = PRESETS[mode]
    # The coarse layers' grid lags the head, which must not touch the fovea.
    before = turning(shot, 30)[-1]
    shots = [replace(shot, fovea=gaze, foveation=foveation) for gaze in gazes]
    _, off, *foveated = render_stills([before, replace(shot, foveation=PRESETS["off"]), *shots])
    for gaze, pictures in zip(gazes, foveated, strict=True):
        for eye, picture, reference in zip(shot.eyes, pictures, off, strict=True):
            angle = eccentricity_deg(eye, gaze)
            fovea, periphery = angle <= foveation.fovea_deg, angle > 45
            assert psnr_db(picture[fovea], reference[fovea]) >= 40, gaze
            assert psnr_db(picture[periphery], reference[periphery]) < 40, gaze


@pytest.mark.parametrize("headset", ["vive", "canted"])
def test_the_fovea_matches_off_wherever_the_gaze_is(tour, headset):
    assert_foveae_match(tour.shots("forest", HEADSETS[headset], [7.0])[0], GAZES)


@pytest.mark.parametrize(("scene", "mode"), [*product(SCENES[1:], ["paper"]), ("game", "tracked")])
def test_the_fovea_matches_off_in_every_scene(tour, scene, mode):
    (shot,) = tour.shots(scene, HEADSETS["quest-pro"].resized((600, 640)), [3.0], start=1)
    assert_foveae_match(shot, GAZES[::4], mode)


def test_paper_passes_a_quarter_of_the_samples_over_recorded_gaze(public_data):
    tour = Tour(public_data("sgaze"))
    counts = {
        scene: compare(HEADSETS["vive"], ("off", "paper"), scene, tour, 4, 0)["samples"]
        for scene in SCENES
    }
    savings = {scene: count["off"] / count["paper"] for scene, count in counts.items()}
    assert min(savings.values()) >= 3.5, savings
    assert geometric_mean(savings.values()) >= 4, savings


def test_a_scenes_first_frame_is_counted_like_any_other(tour):
    small = HEADSETS["vive"].resized((108, 120))
    first, second = (
        compare(small, modes, "desert", tour, 2, 0)["samples"]
        for modes in (("off", "paper"), ("paper", "off"))
    )
    assert first == second


def test_the_periphery_flickers_little_more_than_off_as_the_head_turns(tour):
    headset = HEADSETS["vive"].resized((324, 360))
    eye = replace(headset.eyes[0], hidden=None)
    shots = turning(replace(tour.shots("desert", headset, [0.0])[0], eyes=(eye,)), 12)
    off, paper, turning_grid = (
        flicker(np.array(render_stills([replace(s, foveation=each) for s in shots]))[:, 0], eye)
        for each in (
            PRESETS["off"],
            PRESETS["paper"],
            replace(PRESETS["quad-views"], periphery_scale=0.3),
        )
    )
    assert paper < 1.5 * off < turning_grid
