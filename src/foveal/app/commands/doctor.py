"""`foveal doctor`."""

import logging
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from foveal.app import checks
from foveal.app.displays.display import DisplayOptions
from foveal.app.displays.openxr import NoHeadsetError, open_runtime
from foveal.app.options import Number, json_option, print_json, size_option
from foveal.core.errors import FovealError
from foveal.core.headset import headset_profile

if TYPE_CHECKING:
    from foveal.app.displays.openxr.runtime import Runtime

log = logging.getLogger(__name__)

COLORS = {"ok": "green", "warning": "yellow", "absent": "cyan", "failed": "red"}
INDENT = " " * 23


def _measure(
    runtime: "Runtime", size: tuple[int, int] | None, tracker: str | None, seconds: float
) -> dict[str, float]:
    from foveal.app.displays.openxr.display import XrDisplay
    from foveal.app.launch import open_app
    from foveal.predictors.registry import DEFAULT_PREDICTOR
    from foveal.scenes.catalog import load_scene
    from foveal.stage.stage import Condition

    scene, options = load_scene("forest"), DisplayOptions("xr", size=size)
    profile = headset_profile(options.headset).resized(size)
    with open_app(XrDisplay(runtime, profile, options), tracker) as app:
        app.stage.enter(scene, 0)
        app.stage.use(Condition(DEFAULT_PREDICTOR))
        log.info("Measuring for %g s: wear the headset and look round.", seconds)
        rates = app.run(checks.measure_rates(seconds))
    if rates is None:
        raise FovealError("The run was closed before the measurement ended. Try again.")
    return rates


def _show(finding: checks.Finding) -> None:
    status = click.style(f"{finding.status:8}", fg=COLORS[finding.status])
    lines = [
        line
        for text in (finding.detail, finding.remedy)
        for line in textwrap.wrap(text, 76, break_long_words=False, break_on_hyphens=False)
    ]
    click.echo(f"{status} {finding.name:13} " + f"\n{INDENT}".join(lines))


@click.command(epilog="Example: foveal doctor --live")
@click.option("--live", is_flag=True, help="Run in the headset, and measure frame and gaze rates.")
@click.option("--seconds", type=Number(1, 600), default=10, help="How long --live measures.")
@click.option("--tracker", metavar="NAME[:KEY=VALUE,...]", help="For --live.  [default: its own]")
@size_option
@json_option
def doctor(
    live: bool, seconds: float, tracker: str | None, size: tuple[int, int] | None, as_json: bool
) -> None:
    """Say what works on this machine, and how to mend what does not.

    The status is 1 where nothing can be drawn, or where --live cannot run.
    """
    if not live and (tracker or size):
        raise click.UsageError("--tracker and --size are for the measurement. Add --live.")
    findings, rates = [*checks.check_installation(), checks.check_window()], None
    try:
        runtime = open_runtime()
        findings += checks.check_headset(runtime)
        if live:
            tracker = tracker or ("openxr" if runtime.has_eye_gaze else None)
            rates = _measure(runtime, size, tracker, seconds)
            findings += checks.judge_rates(rates, tracker is not None)
        else:
            runtime.close()
    except NoHeadsetError as absence:
        findings.append(
            checks.Finding("OpenXR", "failed" if live else "absent", absence.cause, absence.remedy)
        )
    except FovealError as error:
        findings.append(checks.Finding("Live", "failed", str(error)))
    findings += checks.check_extras()
    findings.insert(2, checks.check_offscreen())
    works = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"ok": works, "checks": [*map(asdict, findings)], "live": rates})
    else:
        for finding in findings:
            _show(finding)
    if not works:
        raise SystemExit(1)
