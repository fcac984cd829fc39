"""Sends the app's markers and predictions over Lab Streaming Layer."""

import json
import uuid

from foveal.core.clock import Clock
from foveal.core.extras import require_extra
from foveal.core.interleave import interleaved
from foveal.core.tick import Activity, Result, Tick

CHANNELS = {
    "prediction_x": "degrees",
    "prediction_y": "degrees",
    "fovea_x": "degrees",
    "fovea_y": "degrees",
    "fovea_radius": "degrees",
    "horizon": "milliseconds",
}


def published(activity: Activity[Result], clock: Clock) -> Activity[Result]:
    """`activity`, with its frames on the stream FovealPredictions and events on FovealMarkers."""
    require_extra("lsl", "Publishing over LSL", "pylsl")
    import pylsl

    run = uuid.uuid4().hex
    info = pylsl.StreamInfo("FovealPredictions", "Prediction", len(CHANNELS), 0, "float32", run)
    info.set_channel_labels(list(CHANNELS))
    info.set_channel_units(list(CHANNELS.values()))
    frames = pylsl.StreamOutlet(info)
    markers = pylsl.StreamOutlet(pylsl.StreamInfo("FovealMarkers", "Markers", 1, 0, "string", run))

    def send(tick: Tick) -> None:
        to_lsl_s = pylsl.local_clock() - clock.now_s()
        values = [*tick.prediction, *tick.fovea, tick.foveation.fovea_deg, tick.horizon_ms]
        frames.push_sample(values, tick.frame.time_s + to_lsl_s)
        for event in tick.events:
            text = json.dumps({"event": event.kind, "details": dict(event.details)})
            markers.push_sample([text], event.time_s + to_lsl_s)

    return interleaved(activity, send)
