"""`foveal predict`."""

import logging
from pathlib import Path

import click

from foveal.app.prediction_options import check_output, horizon_option
from foveal.core.errors import FovealError
from foveal.core.gaze import GazeSource
from foveal.features.timeline import Timeline
from foveal.predictors.offline import predictions
from foveal.predictors.registry import DEFAULT_PREDICTOR, make_predictor
from foveal.recording.reader import read_recording
from foveal.recording.tables import top_lines, write_table

log = logging.getLogger(__name__)

COLUMNS = ("time_s", "x_deg", "y_deg")


@click.command(epilog="Example: foveal predict session.sqlite --predictor glance -o gaze.csv")
@click.argument("path", metavar="RECORDING", type=Path)
@click.option("--predictor", "spec", default=DEFAULT_PREDICTOR, metavar="NAME[:WEIGHTS]")
@horizon_option()
@click.option("-o", "--output", metavar="F.csv", type=Path, required=True)
def predict(path: Path, spec: str, horizon_ms: float, output: Path) -> None:
    """Write the prediction made at each 10 ms of a recording, as time_s,x_deg,y_deg."""
    check_output(output)
    if output.is_file() and top_lines(output)[0].strip() not in ("", ",".join(COLUMNS)):
        raise FovealError(
            f"{output} exists, and is not an earlier prediction. Choose another name."
        )
    recording = read_recording(path)
    predictor = make_predictor(spec, recording.resting_gaze)
    if getattr(predictor, "needs_gaze", False) and not recording.gaze.valid.any():
        log.warning("%s has no valid gaze, so %s predicts without any.", path, spec)
    if recording.source != GazeSource.PERSON:
        log.info("%s holds %s gaze.", path, recording.source)
    timeline = Timeline.of(recording)
    gaze = predictions(predictor, timeline, [horizon_ms])[0].round(4)
    write_table(output, dict(zip(COLUMNS, (timeline.time_s, *gaze.T), strict=True)))
