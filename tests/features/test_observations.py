from dataclasses import replace

import numpy as np
import pytest
from rough import live_observations, rough_recording

from foveal.core.frame import HeadSample
from foveal.core.observation import NO_OBJECTS
from foveal.core.recording import GazeTrack
from foveal.features.dgaze import authors_rows
from foveal.features.observer import MAX_BACKLOG_STEPS, Observer
from foveal.features.salient import blobs, salient_positions_deg
from foveal.features.splits import folds, split
from foveal.features.timeline import Timeline
from foveal.geometry import Pose
from foveal.simulation.recording import simulate_recording


def observed(head, seconds=0.5):
    observer = Observer()
    observer.feed(head(t) for t in (np.arange(seconds * 200 + 1) / 200).tolist())
    return observer.due(seconds, lambda *_: NO_OBJECTS)


@pytest.mark.parametrize("frame_hz", [30, 90, 144])
def test_the_live_loop_and_a_recording_give_the_same_observations(frame_hz):
    recording = rough_recording()
    live = live_observations(recording, frame_hz)
    replayed = list(Timeline.of(recording).observations())
    assert len(live) == len(replayed) == 801
    for one, other in zip(live, replayed, strict=True):
        assert (one.time_s, one.head) == (other.time_s, other.head)
        assert one.head_velocity_dps == pytest.approx(other.head_velocity_dps, abs=1e-6)
        assert one.head_travel_mps == pytest.approx(other.head_travel_mps, abs=1e-6)
        for kind in ("gaze", "saliency"):
            times = [getattr(getattr(o, kind), "arrival_s", None) for o in (one, other)]
            assert times[0] == times[1] and (times[0] or 0) <= one.time_s + 1e-6


def test_right_up_and_forward_have_their_signs():
    last = observed(lambda t: HeadSample(t, Pose.looking((0.0, 1.6, -t), 4 * t, 2 * t)))[-1]
    assert last.head_velocity_dps == pytest.approx((4, 2), abs=0.01)
    assert last.head_travel_mps == pytest.approx((0, 0, -1), abs=0.04)


def test_recentring_is_no_movement():
    def head(t):
        return HeadSample(
            t, Pose.looking((3.0 * (t >= 0.25), 1.6, 0.0), 90 * (t >= 0.25)), t != 0.25
        )

    motion = [(*o.head_velocity_dps, *o.head_travel_mps) for o in observed(head)]
    assert np.abs(motion).max() < 1e-6


def test_a_stall_is_not_caught_up_on_in_full():
    observer = Observer()
    assert [o.head for o in observer.due(0.0, None)] == [None]
    late = observer.due(600.0, None)
    assert len(late) == MAX_BACKLOG_STEPS and late[-1].time_s == 600
    assert observer.due(600.0, None) == []


def test_labels_take_the_trackers_delay_off_and_never_bridge_a_gap():
    time_s = np.arange(51) / 50
    track = GazeTrack(time_s, time_s, np.stack([time_s * 10, time_s * 0], 1), time_s != 0.5, 30.0)
    labels = Timeline.of(replace(simulate_recording(1), gaze=track)).true_gaze(100)[:, 0]
    assert labels[:35] == pytest.approx((np.arange(35) / 100 + 0.13) * 10)
    assert np.flatnonzero(np.isnan(labels)).tolist() == [36, 37, 38, *range(88, 101)]


def test_a_map_reduces_to_its_peak_with_the_top_row_up():
    values = np.zeros((24, 24))
    assert np.isnan(salient_positions_deg(values)).all()
    assert not blobs(salient_positions_deg(values)).any()
    values[2, 20] = 1
    x, y = position = salient_positions_deg(values)
    assert 25 < x < 28 and 28 < y < 31
    assert blobs(position).argmax() == values.argmax()


def test_rows_have_the_authors_layout():
    timeline = Timeline.of(simulate_recording(3, saliency=True, blinks_per_min=0))
    (row,) = authors_rows(timeline, np.array([200]), gaze=True)
    steps, maps = row[:650].reshape(50, 13), row[650:].reshape(2, 24, 24)
    window, newest = slice(151, 201), timeline.saliency_index[200]
    assert steps[:, :2] == pytest.approx(timeline.last_gaze()[0][window])
    assert steps[:, 2:4] == pytest.approx(timeline.velocity_dps[window])
    assert steps[:, 4:] == pytest.approx(timeline.objects[window].reshape(50, 9))
    assert maps == pytest.approx(timeline.saliency.maps[newest - 1 : newest + 1])
    assert authors_rows(timeline, np.arange(7)).shape == (7, 1702)


def test_no_person_is_on_both_sides_of_a_split():
    recordings = [simulate_recording(0.1, i, participant=f"P{i % 5}") for i in range(10)]
    splits = [split(recordings, share=0.4), *folds(recordings)]
    assert [len(held_out) for _, held_out in splits] == [4, 2, 2, 2, 2, 2]
    for training, held_out in splits:
        assert len(training) + len(held_out) == 10
        assert not {r.participant for r in training} & {r.participant for r in held_out}
