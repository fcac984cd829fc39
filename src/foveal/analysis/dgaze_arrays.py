"""Recordings as the four `.npy` files that the DGaze authors' code trains on."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from foveal.core.errors import FovealError
from foveal.core.recording import Recording
from foveal.features.dgaze import WINDOW_STEPS, authors_rows
from foveal.features.timeline import Timeline
from foveal.geometry import Array
from foveal.recording.reader import in_test_split

TEST_SHARE = 0.2
_CHUNK_ROWS = 20_000


def _split(
    recordings: Sequence[Recording], steps: list[Array]
) -> tuple[str, list[Array], list[Array]]:
    """The rule, and each recording's training and test steps, which share no sample."""
    people = sorted({recording.participant for recording in recordings})
    if any(held := list(map(in_test_split, recordings))):
        rule = "the data set's test split"
    elif len(people) > 1:
        tested = people[-max(1, round(len(people) * TEST_SHARE)) :]
        rule = f"the participants {', '.join(tested)}"
        held = [recording.participant in tested for recording in recordings]
    else:
        cuts = [int(len(part) * (1 - TEST_SHARE)) for part in steps]
        gap = 3 * WINDOW_STEPS  # a window, and the longest horizon
        return (
            "the last fifth of each recording",
            [part[: max(cut - gap, cut // 2)] for part, cut in zip(steps, cuts, strict=True)],
            [part[cut:] for part, cut in zip(steps, cuts, strict=True)],
        )
    pairs = list(zip(steps, held, strict=True))
    return rule, [s[:0] if h else s for s, h in pairs], [s if h else s[:0] for s, h in pairs]


def write_dgaze(
    folder: Path, recordings: Sequence[Recording], horizon_ms: float, with_gaze: bool
) -> str:
    """A row for each 10 ms with a whole window and a valid label. Returns what the test set is."""
    steps = []
    for recording in recordings:
        labelled = np.flatnonzero(np.isfinite(Timeline.of(recording).true_gaze(horizon_ms)[:, 0]))
        steps.append(labelled[labelled >= WINDOW_STEPS - 1])
    if not any(map(len, steps)):
        raise FovealError(
            "These recordings have no valid gaze after their first half second, so there is "
            "nothing to train on. Record with --tracker."
        )
    rule, training, test = _split(recordings, steps)
    folder.mkdir(parents=True, exist_ok=True)
    width = authors_rows(Timeline.of(recordings[0]), steps[0][:0], with_gaze).shape[1]
    for name, parts in (("training", training), ("test", test)):
        labels = [np.empty((0, 2))]
        with (folder / f"{name}X.npy").open("wb") as file:  # in pieces: an hour takes 2.4 GB
            shape = (sum(map(len, parts)), width)
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            for recording, part in zip(recordings, parts, strict=True):
                timeline = Timeline.of(recording)
                labels.append(timeline.true_gaze(horizon_ms)[part])
                for start in range(0, len(part), _CHUNK_ROWS):
                    rows = authors_rows(timeline, part[start : start + _CHUNK_ROWS], with_gaze)
                    file.write(rows.astype("<f4", copy=False).tobytes())
        np.save(folder / f"{name}Y.npy", np.concatenate(labels).astype(np.float32))
    about = {
        "sources": sorted(
            {r.source for r, part in zip(recordings, steps, strict=True) if len(part)}
        ),
        "foveated": any(recording.foveated for recording in recordings),
        "horizon_ms": horizon_ms,
        "with_gaze": with_gaze,
        "test_set": rule,
    }
    (folder / "about.json").write_text(json.dumps(about, indent=2), encoding="utf-8")
    return rule
