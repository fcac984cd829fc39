"""A recording as pandas tables, with the columns of Foveal's CSV."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foveal.core.recording import HeadTrack, Recording
from foveal.geometry import Array, turn_deg
from foveal.recording import columns
from foveal.recording.privacy import anonymous
from foveal.recording.reader import only_file, read_recording
from foveal.recording.session import Session, is_session, read_session
from foveal.recording.streams import BUTTON_BITS

_POSE = ("x_m", "y_m", "z_m", "qx", "qy", "qz", "qw")
_EYE = ("x_deg", "y_deg", "pupil_mm", "openness")
SESSION_EXTRAS = ("frames", "head", "gaze", "eyes", "hands")


def _named(names: Sequence[str], values: Array, prefix: str = "") -> dict[str, Array]:
    return {prefix + name: values[:, at] for at, name in enumerate(names)}


def _table(time_s: Array, values: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({"time_s": np.round(time_s, 9) + 0.0, **values})


def _buttons(bits: Array) -> Array:
    kinds, index = np.unique(bits, return_inverse=True)
    names = [" ".join(b for b, bit in BUTTON_BITS.items() if kind & bit) for kind in kinds]
    return np.array(names, object)[index]


def _head(head: HeadTrack) -> dict[str, Array]:
    if head.positions is None or head.orientations is None:
        assert head.velocity_dps is not None
        return _named(columns.VELOCITY, head.velocity_dps)
    continuous = np.ones(len(head.time_s), bool) if head.continuous is None else head.continuous
    span_s = np.diff(head.time_s, prepend=np.nan)
    turns_deg = np.stack(turn_deg(np.roll(head.orientations, 1, 0).T, head.orientations.T), axis=1)
    velocity_dps = turns_deg / np.where(continuous & (span_s > 0), span_s, np.nan)[:, None]
    return {
        **_named(columns.POSITION, head.positions.astype(np.float32)),
        **_named(columns.ORIENTATION, head.orientations),
        "head_continuous": continuous,
        **_named(columns.VELOCITY, velocity_dps.astype(np.float32)),
    }


def _tracker_columns(session: Session) -> dict[str, Array]:
    gaze, eyes = session.streams["gaze"], session.streams["eyes"]
    values = {
        "tracker_valid": gaze["valid"],
        **_named(_EYE[:2], gaze["raw_deg"], "raw_"),
        "gaze_requested_s": np.round(gaze["requested_s"] - session.origin_s, 9),
    }
    for side in ("left", "right") if len(eyes) else ():
        details = np.full((len(gaze), 4), np.nan, np.float32)
        details[eyes["sample"]] = eyes[side]
        values |= _named(_EYE, details, f"{side}_")
    return values


def _frames(session: Session) -> pd.DataFrame:
    frames = session.streams["frames"]
    values = {
        "predicted_display_time_s": np.round(frames["display_time_s"] - session.origin_s, 9),
        "world_time_s": np.round(frames["world_time_s"], 9),
        **_named(_EYE[:2], frames["prediction_deg"], "prediction_"),
        "horizon_ms": frames["horizon_ms"],
        **_named(_EYE[:2], frames["fovea_deg"], "fovea_"),
        **{name: frames[name] for name in ("missed", "focused", "playing", "viewing")},
        "pressed": _buttons(frames["pressed"]),
    }
    return _table(frames["time_s"] - session.origin_s, values)


def _hands(session: Session) -> pd.DataFrame:
    hands = session.streams["hands"]
    values = {
        "side": np.where(hands["right"], "right", "left").astype(object),
        **_named(_POSE, hands["grip"], "grip_"),
        **_named(_POSE, hands["aim"], "aim_"),
        "held": _buttons(hands["held"]),
    }
    return _table(session.streams["frames"]["time_s"][hands["frame"]] - session.origin_s, values)


def tables_of(recording: Recording, path: Path | None = None) -> dict[str, pd.DataFrame]:
    """The tables that it has rows for. With the `path` of a session, all that it logged."""
    head, gaze = recording.head, recording.gaze
    session = read_session(path, SESSION_EXTRAS) if path and is_session(path) else None
    about = {
        "foveal_format": columns.CSV_VERSION,
        "participant": recording.participant,
        "scene": recording.scene,
        "source": str(recording.source),
        "original_format": recording.settings.get("original_format", recording.format),
        "headset": recording.settings.get("headset", ""),
        "duration_s": round(recording.duration_s, 9),
        **dict(zip(columns.RESTING, recording.resting_gaze, strict=True)),
        "gaze_delay_ms": gaze.delay_ms,
        "foveated": recording.foveated,
        "complete": recording.complete,
    }
    head_values = _head(head)
    if recording.sgaze_columns:
        head_values |= _named(columns.SGAZE, np.hstack([*vars(recording.sgaze_columns).values()]))
    gaze_values = {
        **_named(columns.GAZE, gaze.gaze_deg),
        "gaze_valid": gaze.valid,
        "gaze_arrival_s": np.round(gaze.arrival_s, 9),
        "source": about["source"],
    }
    if session:  # one that is still being recorded has grown since `recording` was read
        gaze_values |= {k: v[: len(gaze.time_s)] for k, v in _tracker_columns(session).items()}
    events = {
        "kind": [event.kind for event in recording.events],
        "details": [json.dumps(anonymous(e.details), ensure_ascii=False) for e in recording.events],
    }
    tables = {
        "recording": pd.DataFrame([about]),
        "head": _table(head.time_s, head_values),
        "gaze": _table(gaze.time_s, gaze_values),
        "events": _table(np.array([event.time_s for event in recording.events]), events),
    }
    if objects := recording.objects:
        tables["objects"] = _table(
            objects.time_s, _named(columns.OBJECTS, objects.objects.reshape(-1, 9))
        )
    if saliency := recording.saliency:
        maps = {
            "saliency_arrival_s": np.round(saliency.arrival_s, 9),
            "saliency_map": list(saliency.maps),
        }
        tables["saliency"] = _table(saliency.time_s, maps)
    if session:
        tables |= {"frames": _frames(session), "hands": _hands(session)}
    return {name: table for name, table in tables.items() if len(table)}


def read_tables(path: Path | str) -> dict[str, pd.DataFrame]:
    """A recording in any format as tables by name, each with `time_s` from its start.

    They are "recording" (one row that describes it), "head" and, where it has such data, "gaze",
    "objects", "saliency" (a 24×24 array in each cell), "frames", "hands" and "events".
    """
    file = only_file(path)
    return tables_of(read_recording(file), file)
