"""`foveal study`."""

import logging
from collections.abc import Mapping
from pathlib import Path

import click

from foveal.app.options import (
    Number,
    display_option,
    headset_option,
    json_option,
    print_json,
    size_option,
)
from foveal.core.errors import FovealError, unknown
from foveal.recording.names import participant_id
from foveal.study.design import MAX_SECONDS
from foveal.study.store import Store

log = logging.getLogger(__name__)

participant_option = click.option("--participant", metavar="ID", required=True, help="Their ID.")
results_argument = click.argument("results", type=click.Path(True, False, path_type=Path))


@click.group(epilog="Example: foveal study run paper --participant P01 --out results")
def study() -> None:
    """Design, run and report a study. STUDY is a TOML file, paper or dataset."""


@study.command(epilog="Example: foveal study new my-study.toml")
@click.argument("file", type=Path, default="study.toml")
@click.option("--like", type=click.Choice(["paper", "dataset"]), help="Start from a built-in one.")
def new(file: Path, like: str | None) -> None:
    """Write a commented study file to edit."""
    from foveal.study.study import DESIGNS

    if file.exists():
        raise FovealError(f"{file} is already there. Choose another name.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((DESIGNS / f"{like or 'template'}.toml").read_bytes())
    click.echo(f"Wrote {file}. Edit it, and then check it with `foveal study check`.")


@study.command(epilog="Example: foveal study check paper --participants 30")
@click.argument("name", metavar="STUDY")
@click.option("--participants", type=click.IntRange(1, 1000), default=15, help="How many you plan.")
@click.option(
    "--preference",
    type=Number(0, 1, min_open=True, max_open=True),
    default=0.689,
    help="The true share of choices to detect; the default is the DGaze paper's.",
)
@click.option(
    "--correlation",
    type=Number(0, 1, max_open=True),
    default=0.33,
    help="How alike one person's answers are.",
)
@json_option
def check(
    name: str, participants: int, preference: float, correlation: float, as_json: bool
) -> None:
    """Find a study's mistakes, and print its schedule, duration and power."""
    from foveal.study.check import check_study, plan_lines, plan_study
    from foveal.study.study import load_study

    loaded = load_study(name)
    check_study(loaded)
    plan = plan_study(loaded.design, participants, preference, correlation)
    if as_json:
        print_json(plan)
    else:
        click.echo("\n".join(plan_lines(plan)))


def _intake(questions: Mapping[str, str], given: tuple[str, ...], consent: bool) -> dict[str, str]:
    """Have the operator confirm consent, and fill in the fields that were not given."""
    fields = {}
    for pair in given:
        key, _, value = pair.partition("=")
        if key not in questions:
            raise unknown("field", key, questions)
        fields[key] = value.strip()
    try:
        if consent or click.confirm("Has the participant given informed consent?", err=True):
            return {
                key: fields[key] if key in fields else click.prompt(question, "", err=True).strip()
                for key, question in questions.items()
            }
    except click.Abort:
        pass
    raise FovealError(
        "Nothing was run: consent and the study's fields were not confirmed. Answer the questions, "
        "or give --consent" + "".join(f" --field {key}=..." for key in questions)
    )


@study.command(epilog="Example: foveal study run paper --participant P01 --out results")
@click.argument("name", metavar="STUDY")
@participant_option
@click.option("--out", metavar="DIR", type=Path, required=True, help="The results folder.")
@click.option("--observer", type=click.Choice(["person", "simulated"]), default="person")
@click.option("--interval-seconds", type=Number(0.01, MAX_SECONDS), help="For pilots.")
@click.option("--tracker", metavar="NAME[:KEY=VALUE,...]", help="In place of the study's.")
@click.option("--consent", is_flag=True, help="Confirm that the participant has consented.")
@click.option("--field", "fields", metavar="KEY=VALUE", multiple=True, help="One of the study's.")
@click.option("--publish-lsl", is_flag=True, help="Send markers and predictions to the network.")
@display_option("xr")
@headset_option
@size_option
@json_option
def run(
    name: str,
    participant: str,
    out: Path,
    observer: str,
    interval_seconds: float | None,
    tracker: str | None,
    consent: bool,
    fields: tuple[str, ...],
    publish_lsl: bool,
    display: str,
    headset: str,
    size: tuple[int, int] | None,
    as_json: bool,
) -> None:
    """Run a study with one participant, or resume it."""
    from foveal.app.displays.display import DisplayOptions
    from foveal.app.sitting import open_sitting
    from foveal.recording.writer import check_folder
    from foveal.study.check import check_study
    from foveal.study.enrolment import earlier_progress
    from foveal.study.study import load_study

    participant, simulated, store = participant_id(participant), observer == "simulated", Store(out)
    loaded = load_study(name, interval_s=interval_seconds, eye_size=size, tracker=tracker)
    earlier = earlier_progress(store, loaded.written, participant)
    check_study(loaded)
    if display == "headless" and not simulated:
        raise FovealError("No one can take part without a display. Add --observer simulated.")
    check_folder(out)
    if earlier:
        log.info("Resuming %s after %d of %d trials.", participant, *earlier.counts())
    filled = {} if earlier or simulated else _intake(loaded.design.fields, fields, consent)
    options = DisplayOptions(display, headset, loaded.design.eye_size, adaptive=False)
    with open_sitting(loaded, store, participant, filled, options, simulated=simulated) as sitting:
        sitting.run(publish_lsl)
    progress = sitting.progress
    done, total = progress.counts()
    if as_json:
        counts = {"trials_completed": done, "trials": total, "finished": progress.finished}
        print_json({"participant": participant, "simulated": simulated, **counts})
        return
    who = f"{participant} (simulated)" if simulated else participant
    rest = "" if progress.finished else " The same command resumes."
    click.echo(f"{who} has done {done} of {total} trials, which are saved in {out}.{rest}")


@study.command(epilog="Example: foveal study report results -o report.html")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(True, path_type=Path)
)
@click.option("-o", "--output", metavar="F.html", type=Path, help="Write a page with plots.")
@click.option("--csv", "table", metavar="F.csv", type=Path, help="Write a table of all trials.")
@json_option
def report(paths: tuple[Path, ...], output: Path | None, table: Path | None, as_json: bool) -> None:
    """Test the answers in results folders, or in CSV files from elsewhere.

    A CSV file has the columns participant, scene, first, second and chosen.
    """
    from foveal.recording.tables import write_table
    from foveal.study.answers import check_outputs, read_groups, tidy_columns
    from foveal.study.report import build_report
    from foveal.study.summary import summary_lines

    check_outputs(paths, output, table)
    groups = read_groups(paths)
    results = build_report(groups)
    if table:
        table.parent.mkdir(parents=True, exist_ok=True)
        write_table(table, tidy_columns(groups))
    if output:
        from foveal.study.page import write_page

        write_page(results, tidy_columns(groups), output)
    for path in filter(None, (table, output)):
        log.info("Wrote %s", path)
    if as_json:
        print_json(results)
    else:
        click.echo("\n".join(summary_lines(results)))


@study.command(
    epilog='Example: foveal study exclude results --participant P03 --reason "Felt sick"'
)
@results_argument
@participant_option
@click.option("--reason", default="", help="Why; reports give it.")
@click.option("--undo", is_flag=True, help="Count the participant again.")
def exclude(results: Path, participant: str, reason: str, undo: bool) -> None:
    """Leave a participant out of reports, training and analysis, and keep their data."""
    if bool(reason.strip()) == undo:
        raise FovealError("Give either a --reason to exclude the participant, or --undo.")
    store = Store(results)
    store.exclude(store.find(participant), reason.strip())
    click.echo(f"{participant} {'counts again' if undo else 'is excluded'}.")


@study.command(epilog="Example: foveal study withdraw results --participant P03")
@results_argument
@participant_option
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def withdraw(results: Path, participant: str, yes: bool) -> None:
    """Delete a participant's answers, sessions and calibration profiles for good."""
    from foveal.calibration.profiles import delete_profiles, profile_files

    store = Store(results)
    progress = store.find(participant)
    participant, simulated = progress.enrolment.participant, progress.enrolment.setup.simulated
    # A simulated participant has no profiles; any under that ID are a person's.
    profiles = [] if simulated else profile_files(participant)
    what = (
        f"{len(progress.attempts)} trials, the sessions in {store.sessions_folder(participant)} "
        f"and {len(profiles)} calibration files of {participant}"
    )
    if not yes:
        click.confirm(f"Delete {what}? This cannot be undone.", abort=True, err=True)
    if profiles:
        delete_profiles(participant)
    store.withdraw(progress)
    click.echo(f"Deleted {what}. Delete any backups, exports and earlier reports yourself.")
