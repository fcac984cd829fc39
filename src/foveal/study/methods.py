"""A methods paragraph for a paper, from what was really run."""

from collections.abc import Iterator, Sequence

from foveal.study.answers import Group
from foveal.study.design import Design
from foveal.study.progress import Progress, Setup

PARAMETERS = {
    "fovea_deg": ("fovea radius", "°"),
    "periphery_scale": ("periphery scale", ""),
    "latency_ms": ("latency", " ms"),
}
"""What each setting that a staircase can vary is called, and its unit."""
_DISPLAYS = {"xr": "in a headset", "desktop": "on a desktop monitor", "headless": "with no display"}


def describe_condition(design: Design, name: str) -> str:
    """A condition's stimulus in words."""
    keys, foveation = design.conditions[name], design.foveation_of(name)
    if foveation.mode == "off":
        return "no foveation"
    border = f"{foveation.blend_px:g} px"
    if foveation.blend_deg is not None:
        border = f"{foveation.blend_deg:g}°"
    inset = foveation.mode == "quad-views"
    parts = [
        "a rectangular inset" if inset else f"a fovea of {foveation.fovea_deg:g}° radius",
        f"placed by {keys.predictor}",
        f"a {border} blend border",
        f"the periphery at {foveation.periphery_scale:.2g} of full resolution",
    ]
    if foveation.outer_deg is not None:
        parts.append(f"{foveation.outer_scale:.2g} beyond {foveation.outer_deg:g}°")
    if keys.horizon_ms is not None:
        parts.append(f"a prediction horizon of {keys.horizon_ms:g} ms")
    if keys.latency_ms:
        parts.append(f"{keys.latency_ms:g} ms of added latency")
    if keys.tracker:
        parts.append(f"gaze from {keys.tracker}")
    return ", ".join(parts)


def methods_paragraph(
    group: Group, design: Design, setup: Setup, included: Sequence[Progress]
) -> str:
    versions = ", ".join(sorted({person.enrolment.version for person in group.people}))
    who = "simulated observers" if setup.simulated else "participants"
    width, height = setup.eye_size
    conditions = (f"{name} ({describe_condition(design, name)})" for name in design.conditions)
    sentences = [
        f"Data from {len(included)} {who} were analysed, after "
        f"{len(group.people) - len(included)} exclusions and {group.withdrawn} withdrawals.",
        f"Stimuli were shown with Foveal {versions} {_DISPLAYS[setup.display]} ({setup.headset}), "
        f"at {width}×{height} pixels an eye.",
        f"Each participant saw {design.scene_count} of the scenes {', '.join(design.scenes)}, "
        "assigned and ordered by a Latin square.",
        f"The conditions were {'; '.join(conditions)}.",
        *_procedure(design, setup),
    ]
    marked = sum(bool(attempt.marked) for person in included for attempt in person.attempts)
    limit = f"missed over {100 * design.limits.missed_frames:g}% of its frames"
    if setup.tracker or design.trackers:
        tracker = "simulated" if setup.simulated else setup.tracker or design.trackers[0]
        sentences.append(f"The eye tracker ({tracker}) was calibrated.")
        limit += f" or lacked gaze in over {100 * design.limits.tracker_loss:g}%"
    sentences.append(
        f"A trial was left out, and repeated once, if an interval {limit} ({marked} trials)."
    )
    return " ".join(sentences)


def _procedure(design: Design, setup: Setup) -> Iterator[str]:
    if design.explore:
        yield f"They explored each scene for {setup.interval_s:g} s with no task."
        if setup.tracker:
            yield "Gaze was validated on eight targets before and after each scene."
        return
    yield (
        f"In each two-interval forced-choice trial, two conditions were shown for "
        f"{setup.interval_s:g} s each, in counterbalanced order, from the same start position and "
        "with the same animal paths, each after a grey screen. Participants then answered: "
        f"“{' '.join(design.text.question.split())}”"
    )
    if design.pairs:
        yield (
            f"Each pair had {design.repeats * design.scene_count} trials. Each participant's share "
            "of choices was tested against one half with a two-sided t test (a sign test where all "
            "shares were equal), with Holm's adjustment over the pairs."
        )
    for name, stairs in design.staircases.items():
        setting, unit = PARAMETERS[stairs.parameter]
        yield (
            f"A 1-up, {stairs.down}-down staircase ({name}) varied the {setting} of "
            f"{stairs.condition} against {stairs.reference} for {stairs.trials} trials, from "
            f"{stairs.start:g}{unit} in steps of a factor of {stairs.step:g}."
        )
    if design.staircases:
        yield (
            "Thresholds are the 75% points of logistic functions of the log level (guess rate 50%, "
            "lapse rate 2%), fitted to each participant by maximum likelihood."
        )
    if design.practice_trials or design.catch_trials:
        yield f"Each had {design.practice_trials} practice and {design.catch_trials} catch trials."
