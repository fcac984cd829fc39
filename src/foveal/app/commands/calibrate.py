"""`foveal calibrate`."""

import itertools
import json
from pathlib import Path
from typing import Any

import click
from PIL import Image

from foveal.app.displays.display import DisplayOptions
from foveal.app.launch import open_app
from foveal.app.loop import App
from foveal.app.options import (
    Number,
    display_option,
    headset_option,
    json_option,
    print_json,
    seed_option,
    size_option,
)
from foveal.calibration.plot import plot_calibration
from foveal.calibration.procedure import POINTS, Calibration, Outcome, Plan, can_calibrate
from foveal.calibration.profiles import profile_path
from foveal.calibration.resting import measure_resting_gaze
from foveal.calibration.targets import attended
from foveal.calibration.upkeep import ANONYMOUS
from foveal.core.errors import FovealError
from foveal.core.headset import MIN_EYE_PX
from foveal.recording.names import participant_id, safe_name
from foveal.trackers.watch import FrozenGazeError

COLUMNS = {
    "x_deg": "x°",
    "y_deg": "y°",
    "accuracy_deg": "accuracy°",
    "precision_deg": "RMS°",
    "precision_sd_deg": "SD°",
    "data_loss": "loss",
}


@click.command(epilog="Example: foveal calibrate --tracker openxr --participant P01")
@click.option(
    "--tracker",
    required=True,
    metavar="NAME[:KEY=VALUE,...]",
    help="The tracker to calibrate; 'none' measures the resting gaze instead.",
)
@click.option("--participant", metavar="ID", default=ANONYMOUS, help="Whose profile it is.")
@click.option("--points", type=click.Choice(POINTS), default=9, help="Calibration targets.")
@click.option("--threshold-deg", type=Number(0.05, 30), help="The pass mark.  [default: 1.5]")
@click.option("--out", metavar="DIR", type=Path, help="Also write a report and a plot here.")
@display_option()
@headset_option
@size_option
@seed_option
@json_option
def calibrate(
    tracker: str,
    participant: str,
    points: int,
    threshold_deg: float | None,
    out: Path | None,
    display: str,
    headset: str,
    size: tuple[int, int] | None,
    seed: int,
    as_json: bool,
) -> None:
    """Calibrate and validate an eye tracker. A pass is stored as the participant's profile."""
    participant = participant_id(participant)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    if display == "headless":
        size = size or (MIN_EYE_PX, MIN_EYE_PX)  # nobody sees the picture
    spec = None if tracker == "none" else tracker
    options = DisplayOptions(display, headset, size)
    with open_app(options, spec, seed=seed, participant=participant) as app:
        if spec:
            outcome, report = _calibrate(app, participant, Plan(points, threshold_deg))
        else:
            outcome, report = None, _measure_rest(app, participant)
    if out:
        _write_report(out, report, outcome)
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    if outcome and not outcome.passed:
        raise FovealError(f"The calibration failed, so no profile was changed. {outcome.reason}")


def _calibrate(app: App, participant: str, plan: Plan) -> tuple[Outcome, dict[str, Any]]:
    tracker = app.stage.tracker
    assert tracker
    if not can_calibrate(app.stage):
        raise FovealError(f"The {tracker.name} tracker needs no calibration. Use it as it is.")
    calibration = Calibration(app.stage, participant, plan)
    try:
        app.run(calibration.run())
        outcome = calibration.stored or calibration.outcome
    except FrozenGazeError as error:
        outcome = calibration.stored or Outcome(str(error))
    about = {"participant": participant, "tracker": tracker.name, "source": tracker.source}
    report = about | outcome.summary()
    if outcome.passed and outcome.profile:
        report["profile"] = {
            k: v for k, v in outcome.profile.summary().items() if k != "validation"
        }
        app.stage.console.tell(f"Saved {profile_path(participant, tracker.name)}")
    return outcome, report


def _measure_rest(app: App, participant: str) -> dict[str, Any]:
    if not attended(app.stage):
        raise FovealError("Resting gaze needs a person to see it. Use --display xr or desktop.")
    gaze = app.run(measure_resting_gaze(app.stage, participant))
    if gaze is None:
        raise FovealError("The measurement was stopped before the end. Start it again.")
    return {"participant": participant, "tracker": "none", "resting_gaze_deg": gaze}


def _write_report(out: Path, report: dict[str, Any], outcome: Outcome | None) -> None:
    """Number the files, so that earlier attempts are kept."""
    name = f"{safe_name(report['participant'])}-{safe_name(report['tracker'])}"
    stem = next(f"{name}-{n}" for n in itertools.count(1) if not any(out.glob(f"{name}-{n}.*")))
    with (out / f"{stem}.json").open("x", encoding="utf-8") as file:
        json.dump({"version": 1} | report, file, indent=2)
    if outcome and (outcome.points or outcome.validation):
        Image.fromarray(
            plot_calibration(outcome.points, outcome.validation, report["source"])
        ).save(out / f"{stem}.png")


def _print_report(report: dict[str, Any]) -> None:
    if "resting_gaze_deg" in report:
        click.echo("Resting gaze: {:.1f}°, {:.1f}°".format(*report["resting_gaze_deg"]))
    if "targets" in report:
        click.echo("target" + "".join(f"{title:>11}" for title in COLUMNS.values()))
        for row in [*report["targets"], report | {"label": "mean"}]:
            cells = ("-" if row.get(key) is None else f"{row[key]:.2f}" for key in COLUMNS)
            click.echo(f"{row['label']:<6}" + "".join(f"{cell:>11}" for cell in cells))
        simulated = " (simulated)" if report["source"] == "simulated" else ""
        click.echo(f"{'Passed' if report['passed'] else 'Failed'}{simulated}")
