import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from foveal.analysis.behaviour import describe_behaviour
from foveal.analysis.behaviour_page import behaviour_page
from foveal.analysis.correlation import spearman, spearman_by_lag
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.core.recording import SaliencyTrack
from foveal.simulation.recording import simulate_recording


def with_gaze(gaze_deg, **changes):
    recording = simulate_recording((len(gaze_deg) - 1) / 100, blinks_per_min=0.001)
    gaze = replace(recording.gaze, gaze_deg=gaze_deg, valid=np.ones(len(gaze_deg), bool))
    return replace(recording, gaze=gaze, **changes)


def test_spearman_agrees_with_scipy_on_ties_and_gaps():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 9, 3000).astype(float)
    b = np.exp(a + np.roll(a, -3)) + rng.normal(0, 50, 3000)
    a[100:300] = b[900:1000] = np.nan
    expected = stats.spearmanr(a, b, nan_policy="omit").statistic
    assert spearman(a, b) == pytest.approx(expected)
    curve = spearman_by_lag(a, b, 5)
    assert curve[5] == pytest.approx(expected)
    shifted = stats.spearmanr(a[3:], b[:-3], nan_policy="omit").statistic
    assert curve[2] == pytest.approx(shifted, abs=0.005)
    assert np.isnan(spearman(a, np.ones(3000)))


def test_sgaze_gives_its_authors_correlations(public_data, foveal, tmp_path):
    page = tmp_path / "page.html"
    result = json.loads(foveal("analyze", public_data("sgaze"), "--json", "-o", page).stdout)
    assert result["gaze_head_spearman"] == pytest.approx([0.629, 0.696], abs=0.0005)
    assert not result["objects"]["available"] and not result["saliency"]["available"]
    assert "no object positions" in page.read_text(encoding="utf-8")


def test_planted_reaction_times_are_found_and_the_trackers_delay_is_taken_off():
    recording = simulate_recording(600, following=1, reaction_ms=(180, 340))
    found = describe_behaviour([recording])["objects"]
    assert found["reaction_time_ms"] == pytest.approx([180, 340], abs=20)
    counts = (recording.objects.objects[:, :, 2] > 0).sum(axis=1)
    assert found["share_by_count"] == pytest.approx(np.bincount(counts) / len(counts), abs=0.01)
    late = replace(recording, gaze=replace(recording.gaze, delay_ms=50))
    assert describe_behaviour([late])["objects"]["reaction_time_ms"] == [
        ms - 50 for ms in found["reaction_time_ms"]
    ]


def test_a_planted_lag_behind_the_head_is_found():
    recordings = [simulate_recording(200, seed, following=0, head_lag_ms=150) for seed in range(3)]
    assert describe_behaviour(recordings)["head"]["peak_lag_ms"] == pytest.approx(
        [-150, -150], abs=30
    )


def test_saccades_and_the_central_share_are_counted():
    steps = np.zeros((1001, 2))
    steps[100:103, 0], steps[500:510, 0], steps[700:800, 1] = 1, 4, 0.1
    result = describe_behaviour([with_gaze(steps.cumsum(axis=0))])
    assert result["saccades"]["count"] == [2, 0]
    assert result["saccades"]["share_of_time"] == [0.013, 0]
    assert result["saccades"]["share_up_to_5_deg"] == [0.5, None]
    assert result["gaze"]["share_within_35_deg"] == 508 / 1001


def test_gaze_is_placed_in_the_saliency_map_with_up_at_the_top():
    time_s, maps = np.arange(40) / 4, np.zeros((40, 24, 24), np.float32)
    maps[:, :6, -6:] = 1
    shares = [
        describe_behaviour(
            [with_gaze(np.tile(at, (1000, 1)), saliency=SaliencyTrack(time_s, time_s, values))]
        )["saliency"]["share_by_decile"][0]
        for at, values in (((30.0, 30.0), maps), ((30.0, -30.0), maps * 0))
    ]
    assert shares[0][0] == 1 and shares[1] == pytest.approx([0.1] * 10)


def test_sources_are_never_pooled_and_no_gaze_is_an_error():
    simulated = simulate_recording(5)
    with pytest.raises(FovealError, match="never pooled"):
        describe_behaviour([simulated, replace(simulated, source=GazeSource.PERSON)])
    closed = replace(simulated.gaze, valid=simulated.gaze.valid & False)
    with pytest.raises(FovealError, match="valid gaze"):
        describe_behaviour([replace(simulated, gaze=closed)])


def test_the_page_is_marked_self_contained_and_keeps_text_as_text(tmp_path):
    recording = simulate_recording(30, participant="<script>alert(1)</script>", saliency=True)
    page = behaviour_page(describe_behaviour([recording]))
    with page.figure("Any script") as figure:
        figure.subplots().set_title(r"李 $\oops$")
    page.download("Save", '"><i>.csv', "a,b")
    page.write(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "SIMULATED" in html and "&lt;script&gt;" in html
    assert "<script" not in html and "<i>" not in html and "://" not in html
    assert html.count('src="data:image/svg+xml') == 6
