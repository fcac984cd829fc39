import numpy as np
import pytest
from scipy.stats import spearmanr

from foveal.core.frozen import find_frozen
from foveal.core.gaze import GazeSource
from foveal.geometry import turn_deg
from foveal.simulation.recording import simulate_recording


@pytest.fixture(scope="module")
def recording():
    return simulate_recording(900, seed=1)


def test_it_is_marked_and_decided_by_its_seed():
    first, again, other = (simulate_recording(5, seed) for seed in (1, 1, 2))
    assert first.source == GazeSource.SIMULATED
    assert np.array_equal(first.gaze.gaze_deg, again.gaze.gaze_deg)
    assert not np.array_equal(first.gaze.gaze_deg, other.gaze.gaze_deg)


def test_it_behaves_as_the_dgaze_paper_describes(recording):
    gaze, heads = recording.gaze, recording.head.orientations
    turns = turn_deg(heads[:-1].T, heads[1:].T)
    assert (np.abs(gaze.gaze_deg) < 35).all(axis=1).mean() > 0.98
    assert 0.005 < (np.abs(np.diff(gaze.gaze_deg[:, 0])) > 0.75).mean() < 0.04
    assert spearmanr(gaze.gaze_deg[1:, 0], turns[0])[0] == pytest.approx(0.48, abs=0.1)
    assert spearmanr(gaze.gaze_deg[1:, 1], turns[1])[0] == pytest.approx(0.16, abs=0.1)
    assert gaze.valid.mean() == pytest.approx(1 - 12 * 0.15 / 60, abs=0.01)
    assert find_frozen(gaze.time_s, gaze.gaze_deg, gaze.valid, heads) == {}


@pytest.mark.parametrize("axis, steps", [(0, 23), (1, 28)])
def test_gaze_follows_the_nearest_animal_after_the_reaction_time(recording, axis, steps):
    gaze, animal = recording.gaze.gaze_deg[:, axis], recording.objects.objects[:, 0]

    def correlation(lag):
        seen = animal[:-lag, 2] > 0
        return np.corrcoef(gaze[lag:][seen], animal[:-lag, axis][seen])[0, 1]

    assert max(range(1, 50), key=correlation) == pytest.approx(steps, abs=2)


def test_saliency_peaks_at_the_nearest_animal():
    recording = simulate_recording(20, saliency=True)
    maps, animals = recording.saliency.maps, recording.objects.objects[::25, 0]
    rows, columns = np.unravel_index(maps.reshape(len(maps), -1).argmax(axis=1), (24, 24))
    assert np.corrcoef(columns, animals[:, 0])[0, 1] > 0.95
    assert np.corrcoef(rows, animals[:, 1])[0, 1] < -0.95
