"""The `foveal` command. It imports only the command that is run, to start quickly."""

import importlib
import logging
import sys
from typing import Any

import click

from foveal.core.errors import FovealError

COMMANDS = {
    "run": "Show a foveated scene in a headset or a window.",
    "render": "Draw one frame to a PNG file.",
    "doctor": "Check the GPU, the OpenXR runtime and the trackers.",
    "calibrate": "Calibrate an eye tracker for a participant.",
    "study": "Design, run and report a study.",
    "inspect": "Summarise a recording.",
    "export": "Write a recording as CSV, BIDS, DGaze arrays or video.",
    "analyze": "Describe gaze behaviour in recordings.",
    "predict": "Write a predictor's output for a recording.",
    "evaluate": "Score predictors on recordings.",
    "train": "Train a predictor on recordings.",
    "models": "List, fetch and import weights.",
    "saliency": "Make saliency maps of images.",
    "webcam": "Fit and score the webcam's gaze network.",
    "bench": "Measure speed and picture quality.",
}


class Commands(click.Group):
    """Finds each command in the module of its name, and turns failures into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"foveal.app.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FovealError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(
                f"Cannot use {error.filename}: {error.strerror}. Check the path, the permissions "
                "and the free space, and that no other program has the file open."
            ) from None


class _ToTerminal(logging.Handler):
    """Notices go to standard error, which leaves standard output to results."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(
    "foveal",
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: foveal run --scene forest --predictor sgaze",
)
@click.version_option(package_name="foveal")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Foveated rendering, gaze prediction and perception studies for VR.

    With no command, it runs the app.
    """
    log = logging.getLogger("foveal")
    log.handlers, log.level = [_ToTerminal()], logging.INFO
    if ctx.invoked_subcommand is None:
        ctx.invoke(importlib.import_module("foveal.app.commands.run").run)


def main() -> None:
    # Windows gives redirected output a legacy code page, which lacks most of Unicode.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    cli(prog_name="foveal")
