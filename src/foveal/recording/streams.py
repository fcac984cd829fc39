"""The layout of a session file: SQLite tables, and the packed rows that its blocks hold."""

import struct

import numpy as np

from foveal.core.frame import Button

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Fovl")

SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE streams (name TEXT PRIMARY KEY, dtype_json TEXT NOT NULL);
CREATE TABLE blocks (stream TEXT NOT NULL, data BLOB NOT NULL);
CREATE TABLE events (frame INTEGER NOT NULL, time_s REAL NOT NULL, kind TEXT NOT NULL, json TEXT);
"""

BUTTON_BITS = {button: 1 << bit for bit, button in enumerate(Button)}

# A field is (name, struct's code, count). What feeds a predictor keeps all its digits, so that a
# replay is exact. A pose is a position and a quaternion.
_FIELDS: dict[str, list[tuple[str, str, int]]] = {
    "frames": [
        ("time_s", "d", 1),
        ("display_time_s", "d", 1),
        ("world_time_s", "d", 1),
        ("head", "f", 7),
        ("prediction_deg", "f", 2),
        ("horizon_ms", "f", 1),
        ("fovea_deg", "f", 2),
        ("pointer_deg", "f", 2),
        ("missed", "I", 1),
        ("held", "H", 1),
        ("pressed", "H", 1),
        ("focused", "?", 1),
        ("visible", "?", 1),
        ("playing", "?", 1),
        ("viewing", "?", 1),
    ],
    "head": [("frame", "I", 1), ("time_s", "d", 1), ("pose", "d", 7), ("continuous", "?", 1)],
    "gaze": [
        ("frame", "I", 1),
        ("time_s", "d", 1),
        ("arrival_s", "d", 1),
        ("requested_s", "d", 1),
        ("gaze_deg", "d", 2),
        ("raw_deg", "f", 2),
        ("valid", "?", 1),
    ],
    # `sample` is the row in "gaze". An eye is x°, y°, pupil in mm and openness.
    "eyes": [("sample", "I", 1), ("left", "f", 4), ("right", "f", 4)],
    "observations": [("time_s", "d", 1), ("head_velocity_dps", "f", 2), ("objects", "f", 9)],
    "saliency": [("frame", "I", 1), ("time_s", "d", 1), ("arrival_s", "d", 1), ("map", "f", 576)],
    "hands": [
        ("frame", "I", 1),
        ("right", "?", 1),
        ("grip", "f", 7),
        ("aim", "f", 7),
        ("held", "H", 1),
    ],
    # Each eye's camera, in the frames where one changes.
    "views": [("frame", "I", 1), ("pose", "f", 7), ("fov", "f", 4), ("size", "H", 2)],
}

DTYPES = {
    stream: np.dtype([(name, f"<{code}", (n,) if n > 1 else ()) for name, code, n in fields])
    for stream, fields in _FIELDS.items()
}
PACK = {
    stream: struct.Struct("<" + "".join(f"{n}{code}" for _, code, n in fields)).pack
    for stream, fields in _FIELDS.items()
}
