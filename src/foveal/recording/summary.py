"""What recordings hold, in a few figures."""

from collections import Counter
from pathlib import Path
from typing import Any

from foveal.geometry import Array
from foveal.recording.reader import for_each_file, load, without_frozen_gaze
from foveal.recording.session import RECORDING_STREAMS, is_session, read_session

_ADDED_UP = ("duration_s", "frames", "missed_frames", "gaze_samples", "trials_completed")


def _rate_hz(time_s: Array) -> float | None:
    span_s = time_s[-1] - time_s[0] if len(time_s) else 0
    return float((len(time_s) - 1) / span_s) if span_s else None


def _summary(path: Path) -> dict[str, Any]:
    if is_session(path):
        session = read_session(path, RECORDING_STREAMS)
        whole = session.recording()
        recording, frames = without_frozen_gaze(whole), session.streams["frames"]
        frames_s, missed = frames["time_s"], int(frames["missed"].sum())
        # How well the tracker did, on the screens between scenes too.
        valid = session.streams["gaze"]["valid"] & (recording.gaze.valid == whole.gaze.valid)
    else:
        recording = load(path)
        frames_s, missed, valid = recording.head.time_s, 0, recording.gaze.valid
    kinds = Counter(event.kind for event in recording.events)
    return {
        "file": str(path),
        "format": recording.format,
        "participant": recording.participant,
        "scene": recording.scene,
        "source": recording.source,
        "complete": recording.complete,
        "foveated": recording.foveated,
        "duration_s": recording.duration_s,
        "frames": len(frames_s),
        "missed_frames": missed,
        "frame_rate_hz": _rate_hz(frames_s),
        "head_rate_hz": _rate_hz(recording.head.time_s),
        "gaze_rate_hz": _rate_hz(recording.gaze.time_s),
        "gaze_samples": len(valid),
        "gaze_valid_fraction": float(valid.mean()) if len(valid) else 0.0,
        "saliency_maps": len(recording.saliency.time_s) if recording.saliency else 0,
        "trials_completed": kinds["trial-completed"],
        "events": dict(kinds),
        "notes": recording.notes,
        "settings": dict(recording.settings),
    }


def summarise(path: Path) -> dict[str, Any]:
    """The figures of one recording; of several, their totals, with each under "recordings"."""
    parts = [summary for _, summary in for_each_file([path], _summary)]
    if len(parts) == 1:
        return parts[0]
    totals = {name: sum(part[name] for part in parts) for name in _ADDED_UP}
    valid = sum(part["gaze_valid_fraction"] * part["gaze_samples"] for part in parts)
    return totals | {
        "gaze_valid_fraction": valid / max(totals["gaze_samples"], 1),
        "complete": all(part["complete"] for part in parts),
        "participants": len({part["participant"] for part in parts}),
        "sources": sorted({part["source"] for part in parts}),
        "recordings": parts,
    }
