"""`foveal run`."""

import math
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.app.options import (
    Number,
    chosen_foveation,
    display_option,
    json_option,
    print_json,
    seed_option,
    view_options,
)
from foveal.app.viewing import FreeViewing
from foveal.calibration.upkeep import keep_calibrated
from foveal.core.errors import FovealError
from foveal.predictors.registry import DEFAULT_PREDICTOR
from foveal.recording.names import participant_id
from foveal.recording.script import read_script
from foveal.recording.writer import check_folder
from foveal.scenes.catalog import load_scene
from foveal.stage.playback import Playback
from foveal.stage.stage import Condition
from foveal.trackers.publish import published


def _replay_display(display: str, tracker: str | None) -> str:
    if display == "xr":
        raise FovealError(
            "A replay moves the head by itself, which would make a wearer sick. "
            "Use --display desktop or headless."
        )
    if tracker and tracker.partition(":")[0] != "simulated":
        raise FovealError(
            "A replay brings its own gaze, and only the simulated observer can look instead. "
            "Leave out --tracker, or use --tracker simulated."
        )
    return "desktop" if display == "auto" else display


@click.command(epilog="Example: foveal run --tracker openxr --record data --participant P01")
@display_option()
@click.option("--scene", metavar="NAME|FILE", help="[default: forest, or a replayed session's]")
@click.option("--start", type=click.IntRange(1), default=1, help="Start position in the scene.")
@click.option("--predictor", metavar="NAME[:WEIGHTS]", help=f"[default: {DEFAULT_PREDICTOR}]")
@click.option("--horizon-ms", type=Number(0, 1000), help="[default: until the frame is shown]")
@click.option("--latency-ms", type=Number(0, 2000), help="Delay added to the fovea.")
@click.option("--tracker", metavar="NAME[:KEY=VALUE,...]", help="The source of measured gaze.")
@click.option("--replay", metavar="RECORDING", type=Path, help="Move the head as it did there.")
@click.option("--record", metavar="DIR", type=Path, help="Write a session in this folder.")
@click.option("--participant", metavar="ID", help="Whose session and calibration it is.")
@click.option("--seconds", type=Number(0, min_open=True), help="Stop after this long.")
@click.option("--frames", type=click.IntRange(1), help="Stop after this many frames.")
@click.option("--both-eyes", is_flag=True, help="Show both eyes side by side on the desktop.")
@click.option("--publish-lsl", is_flag=True, help="Send markers and predictions to the network.")
@seed_option
@view_options
@json_option
def run(
    display: str,
    scene: str | None,
    start: int,
    predictor: str | None,
    horizon_ms: float | None,
    latency_ms: float | None,
    tracker: str | None,
    replay: Path | None,
    record: Path | None,
    participant: str | None,
    seconds: float | None,
    frames: int | None,
    both_eyes: bool,
    publish_lsl: bool,
    seed: int,
    headset: str,
    size: tuple[int, int] | None,
    as_json: bool,
    **foveation: Any,
) -> None:
    """Show a foveated scene in a headset or a window, and record or replay it."""
    given = {"predictor": predictor, "horizon_ms": horizon_ms, "latency_ms": latency_ms}
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if any(value is not None for value in foveation.values()):
        chosen["foveation"] = chosen_foveation(**foveation)
    participant = None if participant is None else participant_id(participant)
    display = _replay_display(display, tracker) if replay else display
    script = read_script(replay) if replay else None
    exact = script is not None and script.exact
    place = load_scene(scene or "forest", seed) if scene or not exact else None
    if place and start > len(place.starts):
        raise FovealError(f"There is no start {start} here. Choose 1 to {len(place.starts)}.")
    if record:
        check_folder(record)

    options = DisplayOptions(display, headset, size, both_eyes)
    with open_app(options, tracker, seed=seed, participant=participant) as app:
        stage = app.stage
        stage.about["seed"] = seed
        if place:
            stage.enter(place, seed, start - 1)
        defaults: dict[str, Any] = {} if exact else {"predictor": DEFAULT_PREDICTOR}
        playback = Playback(stage, script, defaults | chosen) if script else None
        if not playback:
            stage.use(Condition(**defaults | chosen))
        viewing = FreeViewing(stage, frames or math.inf, seconds or math.inf, "foveation" in chosen)
        whose = participant or (script.recording.participant if script else "anonymous")
        activity = viewing.activity(record, whose, playback)
        if not playback:
            activity = keep_calibrated(stage, participant, activity)
        if publish_lsl:
            activity = published(activity, stage.clock)
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            app.run(activity)
        signal.signal(signal.SIGTERM, before)

    for recorder in viewing.recorders:
        if recorder.failure:
            raise FovealError(recorder.failure)
    if as_json:
        print_json(viewing.account())
    else:
        click.echo(
            f"{viewing.frames} frames in {viewing.seconds:.1f} s, {viewing.missed_frames} missed"
        )
        for recorder in viewing.recorders:
            click.echo(f"Saved {recorder.path}")
