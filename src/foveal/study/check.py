"""Finds a study's mistakes, and says what it will cost and can show, before anyone takes part."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from foveal.core.errors import FovealError
from foveal.render.lettering import lettering_problem
from foveal.scenes.catalog import load_scene, scene_names
from foveal.study.design import Design
from foveal.study.schedule import schedule
from foveal.study.study import Study
from foveal.trackers.registry import resolve_tracker

# Allowances for the steps that take as long as the participant likes.
SETUP_S, ANSWER_S, BREAK_S, VALIDATION_S = 120, 5, 60, 15
MAX_PLANNED = 1000


def check_study(study: Study) -> None:
    """Raise one `FovealError` with all that would fail on this computer, short of the hardware."""
    if problems := list(_problems(study)):
        raise FovealError("\n  ".join([f"Mend these settings in {study.path}:", *problems]))


def _problems(study: Study) -> Iterator[str]:
    design = study.design
    probes: list[tuple[str, Callable[[], object]]] = [
        *(("scenes", partial(_scene, study, name)) for name in design.scenes),
        *(("tracker", partial(resolve_tracker, study.locate(spec))) for spec in design.trackers),
        *((f"conditions.{name}", partial(_predictor, study, name)) for name in design.conditions),
    ]
    for place, probe in probes:
        try:
            probe()
        except FovealError as error:
            yield f"{place}: {error}"
    texts = {f"text.{key}": text for key, text in design.text if isinstance(text, str)}
    texts |= {f"text.calibration.{key}": text for key, text in design.text.calibration}
    texts["text.instructions"] = "\n".join(design.text.instructions)
    texts |= {
        f"ratings.{name}.question": rating.question for name, rating in design.ratings.items()
    }
    for place, text in texts.items():
        if problem := lettering_problem(text):
            yield f"{place}: {problem}"


def _scene(study: Study, name: str) -> None:
    if name not in scene_names():
        load_scene(study.locate(name))


def _predictor(study: Study, name: str) -> None:
    if getattr(study.predictor(name), "needs_gaze", False) and not study.design.trackers:
        raise FovealError('its predictor needs measured gaze; add a tracker, such as "openxr"')


def duration_s(design: Design) -> float:
    """How long a sitting takes if no trial is repeated."""
    trials = schedule(design, 1)
    tested = sum(trial.tested for trial in trials)
    intervals = sum(len(trial.shown) for trial in trials)
    ratings = sum(
        (tested - 1) // rating.every if when == "between" else 1
        for rating in design.ratings.values()
        for when in set(rating.when)
    )
    breaks = (tested - 1) // design.break_every if design.break_every else 0
    validations = 2 * tested if design.explore and design.trackers else 0
    return (
        SETUP_S
        + design.familiarise_s
        + intervals * (design.gap_s + design.interval_s)
        + (len(trials) + ratings) * ANSWER_S
        + breaks * BREAK_S
        + validations * VALIDATION_S
    )


def plan_study(
    design: Design, participants: int, preference: float, correlation: float
) -> dict[str, Any]:
    """The schedules, the duration and, for a study with pairs, the power of each comparison."""
    from foveal.study.statistics import participants_needed, power

    plan: dict[str, Any] = {
        "name": design.name,
        "duration_s": duration_s(design),
        "participants": participants,
        "balanced": participants % len(design.scenes) == 0,
        "schedules": [
            [asdict(trial) for trial in schedule(design, number)]
            for number in range(1, participants + 1)
        ],
    }
    if design.pairs:
        effect = (design.scene_count * design.repeats, preference, correlation)
        plan["power"] = {
            "preference": preference,
            "correlation": correlation,
            "trials": effect[0],
            "power": power(participants, *effect),
            "participants_for_80_percent": participants_needed(*effect, most=MAX_PLANNED),
        }
    return plan


def plan_lines(plan: dict[str, Any]) -> Iterator[str]:
    """A plan as text: the first participant's trials in full, and everyone's scenes."""
    yield f"The study '{plan['name']}' has no mistakes. The first participant's schedule:"
    for at, trial in enumerate(plan["schedules"][0], 1):
        shown = " then ".join(trial["shown"])
        yield f"  {at:3}  {trial['kind']:11}  {trial['scene']:10}  {shown}".rstrip()
    yield "Scenes by participant, with the condition that each begins with:"
    for number, trials in enumerate(plan["schedules"], 1):
        first: dict[str, str] = {}
        for trial in trials:
            if trial["kind"] not in ("familiarise", "practice"):
                first.setdefault(trial["scene"], trial["shown"][0])
        yield f"  {number:3}  " + ", ".join(f"{scene} ({name})" for scene, name in first.items())
    if not plan["balanced"]:
        yield "The scenes balance only where the participants are a multiple of the scenes."
    yield f"A sitting takes about {plan['duration_s'] / 60:.0f} minutes."
    if found := plan.get("power"):
        needed = found["participants_for_80_percent"] or f"over {MAX_PLANNED}"
        yield (
            f"With {plan['participants']} participants and {found['trials']} trials a pair, "
            f"the test by participant has {found['power']:.0%} power for a preference of "
            f"{found['preference']:.1%}, if one person's answers correlate at "
            f"{found['correlation']:g}. 80% power takes {needed} participants."
        )
