"""`foveal inspect`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from foveal.app.options import json_option, print_json
from foveal.recording.summary import summarise


def _line(part: Mapping[str, Any]) -> str:
    gaze = f"{part['gaze_valid_fraction']:.1%} valid gaze" if part["gaze_samples"] else "no gaze"
    state = "complete" if part["complete"] else "INCOMPLETE"
    return f"{part['duration_s']:.1f} s, {part['frames']} frames, {gaze}, {state}"


def _details(part: Mapping[str, Any]) -> dict[str, Any]:
    rates = {name: part[f"{name}_rate_hz"] for name in ("frame", "head", "gaze")}
    return {
        **{name: part[name] for name in ("format", "participant", "scene", "source")},
        "foveated": "yes" if part["foveated"] else "no",
        "rates": ", ".join(f"{name} {hz:.1f} Hz" for name, hz in rates.items() if hz),
        "missed frames": part["missed_frames"],
        "saliency maps": part["saliency_maps"],
        "trials completed": part["trials_completed"],
        "events": ", ".join(f"{count} {kind}" for kind, count in part["events"].items()),
    }


@click.command(epilog="Example: foveal inspect data/P01_001.sqlite")
@click.argument("recording", type=Path)
@json_option
def inspect(recording: Path, as_json: bool) -> None:
    """Summarise a recording, or each one in a folder."""
    summary = summarise(recording)
    if as_json:
        print_json(summary)
        return
    several = "recordings" in summary
    for part in summary["recordings"] if several else [summary]:
        click.echo(f"{part['file']}: {_line(part)}" + f", {part['source']}" * several)
        for name, value in ({} if several else _details(part)).items():
            if value:
                click.echo(f"  {name:<17}{value}")
        for note in part["notes"]:
            click.echo(f"  {note}")
    if several:
        click.echo(f"{len(summary['recordings'])} recordings: {_line(summary)}")
