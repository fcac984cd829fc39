"""A study's results, as plain data that fit in JSON."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from foveal.study.answers import Answer, Group, exclusion, failed_catch_trials, own_answers
from foveal.study.design import Staircase
from foveal.study.methods import methods_paragraph
from foveal.study.progress import Interval, Progress
from foveal.study.staircase import fit_threshold
from foveal.study.statistics import holm, mean_test, participant_test, trial_tests

Figures = dict[str, Any]
Key = TypeVar("Key")


def build_report(groups: Sequence[Group]) -> Figures:
    """Comparisons and thresholds name their group; figures that do not exist are NaN."""
    return {
        "simulated": any(group.simulated for group in groups),
        "comparisons": [found for group in groups for found in _comparisons(group)],
        "thresholds": [found for group in groups for found in _thresholds(group)],
        "groups": [_summary(group) for group in groups],
    }


def _split(answers: Iterable[Answer], key: Callable[[Answer], Key]) -> dict[Key, list[Answer]]:
    parts = defaultdict(list)
    for answer in answers:
        parts[key(answer)].append(answer)
    return dict(parts)


def _by_participant(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    return dict(sorted(_split(answers, lambda answer: answer.participant).items()))


def _preference(answers: Sequence[Answer], won: Callable[[Answer], bool]) -> Figures:
    """The mean of the participants' own shares, with its 95% interval and test."""
    shares = [sum(map(won, own)) / len(own) for own in _by_participant(answers).values()]
    figures = map(float, participant_test(shares)) if shares else [math.nan] * 5
    names = ("share", "low", "high", "t", "p")
    counts = {"participants": len(shares), "n": len(answers), "wins": sum(map(won, answers))}
    return counts | dict(zip(names, figures, strict=True))


def _comparisons(group: Group) -> list[Figures]:
    shown = _split((a for a in group.answers if a.kind == "pair"), lambda a: frozenset(a.shown))
    if group.design:
        pairs: Sequence[Sequence[str]] = group.design.pairs
    else:
        pairs = sorted(sorted(pair, key=str.casefold) for pair in shown)
    found = [_comparison(group, a, b, shown.get(frozenset((a, b)), [])) for a, b in pairs]
    tests = [comparison["by_participant"] for comparison in found]
    for test, adjusted in zip(tests, holm([test["p"] for test in tests]), strict=True):
        test["p_holm"] = adjusted
    return found


def _comparison(group: Group, a: str, b: str, attempts: Sequence[Answer]) -> Figures:
    def chose_a(answer: Answer) -> bool:
        return answer.chosen == a

    answers = [answer for answer in attempts if not answer.left_out]
    marked = [x for x in attempts if x.attempt and x.left_out and x.left_out == x.attempt.marked]
    orders = _split(answers, lambda answer: answer.shown[0])
    wins = sum(map(chose_a, answers))
    return {
        "group": group.label,
        "simulated": group.simulated,
        "a": a,
        "b": b,
        "by_participant": _preference(answers, chose_a),
        "n": len(answers),
        "wins_a": wins,
        **trial_tests(wins, len(answers)),
        "marked": {"n": len(marked), "wins_a": sum(map(chose_a, marked))},
        "scenes": {
            scene: _preference(part, chose_a)
            for scene, part in sorted(_split(answers, lambda answer: answer.scene).items())
        },
        "order": {
            "a_first": _preference(orders.get(a, []), chose_a),
            "a_second": _preference(orders.get(b, []), chose_a),
            "chose_first": _preference(answers, lambda answer: answer.chosen == answer.shown[0]),
        },
        "participants": {
            participant: {"n": len(own), "wins_a": sum(map(chose_a, own))}
            for participant, own in _by_participant(answers).items()
        },
    }


def _thresholds(group: Group) -> Iterator[Figures]:
    counted = [a for a in group.answers if a.kind == "staircase" and not a.left_out]
    for name, stairs in group.design.staircases.items() if group.design else ():
        answers = [answer for answer in counted if name in answer.shown]
        fits = {
            participant: asdict(fit_threshold(stairs, *_responses(stairs, own))) | {"n": len(own)}
            for participant, own in _by_participant(answers).items()
        }
        # Thresholds past an end of the range stay in: to drop them would pull the mean inwards.
        logarithms = np.log([fit["threshold"] for fit in fits.values()])
        mean, low, high = map(math.exp, mean_test(logarithms)[:3]) if fits else [math.nan] * 3
        levels = Counter(zip(*_responses(stairs, answers), strict=True))
        yield {
            "group": group.label,
            "simulated": group.simulated,
            "name": name,
            "staircase": stairs.model_dump(),
            "n": len(answers),
            "threshold": mean,
            "low": low,
            "high": high,
            "out_of_range": sum(not fit["within"] for fit in fits.values()),
            "participants": fits,
            "levels": [
                {
                    "level": at,
                    "n": levels[at, True] + levels[at, False],
                    "correct": levels[at, True],
                }
                for at in sorted({level for level, _ in levels})
            ],
        }


def _responses(stairs: Staircase, answers: Sequence[Answer]) -> tuple[list[float], list[bool]]:
    levels = [round(a.attempt.level, 6) for a in answers if a.attempt and a.attempt.level]
    return levels, [answer.chosen == stairs.reference for answer in answers]


def _summary(group: Group) -> Figures:
    summary: Figures = {
        "label": group.label,
        "simulated": group.simulated,
        "counted": sum(not answer.left_out for answer in group.answers),
        "left_out": dict(Counter(answer.left_out for answer in group.answers if answer.left_out)),
        "notes": list(_notes(group)),
    }
    if group.design is None or group.setup is None:
        return summary
    included = [person for person in group.people if not exclusion(person)]
    return summary | {
        "study": group.design.name,
        "setup": asdict(group.setup),
        "withdrawn": group.withdrawn,
        "participants": [_participant(person) for person in group.people],
        "conditions": _conditions(group.answers),
        "explorations": [
            {
                "participant": answer.participant,
                "scene": answer.scene,
                "session": attempt.intervals[0].session,
                "accuracy_before_deg": attempt.accuracy_deg[0],
                "accuracy_after_deg": attempt.accuracy_deg[1],
                "left_out": answer.left_out,
            }
            for answer in group.answers
            if answer.kind == "explore" and (attempt := answer.attempt) and attempt.intervals
        ],
        "ratings": _ratings(included),
        "methods": methods_paragraph(group, group.design, group.setup, included),
    }


def _participant(person: Progress) -> Figures:
    answers = list(own_answers(person))
    done, total = person.counts()
    return {
        "participant": person.enrolment.participant,
        "number": person.enrolment.number,
        "trials_completed": done,
        "trials": total,
        "finished": person.finished,
        "catch_trials": sum(a.kind == "catch" and not a.left_out for a in answers),
        "catch_failures": failed_catch_trials(answers, person.design),
        "marked": sum(bool(attempt.marked) for attempt in person.attempts),
        "excluded": exclusion(person),
        "fields": person.enrolment.fields,
    }


def _conditions(answers: Iterable[Answer]) -> Figures:
    """Frames and tracking over all intervals, counted or not."""
    intervals: dict[str, list[Interval]] = defaultdict(list)
    for answer in answers:
        shown = answer.attempt.intervals if answer.attempt else ()
        for name, interval in zip(answer.shown, shown, strict=False):
            intervals[name].append(interval)
    summary = {}
    for name, own in sorted(intervals.items()):
        frames, missed = sum(i.frames for i in own), sum(i.missed for i in own)
        losses = [i.tracker_loss for i in own if i.tracker_loss is not None]
        summary[name] = {
            "intervals": len(own),
            "frames": frames,
            "missed": missed,
            "missed_share": missed / (frames + missed),
            "tracker_loss": sum(losses) / len(losses) if losses else math.nan,
            "pauses": sum(i.pauses for i in own),
        }
    return summary


def _ratings(people: Iterable[Progress]) -> list[Figures]:
    values: dict[tuple[str, int, int], dict[str, int]] = defaultdict(dict)
    moments = ("before", "between", "after")
    for person in people:
        for rating in person.ratings:
            trials = rating.after_trials if rating.when == "between" else 0
            key = (rating.name, moments.index(rating.when), trials)
            values[key][person.enrolment.participant] = rating.value
    return [
        {
            "name": name,
            "when": f"after trial {trials}" if trials else moments[moment],
            "mean": float(np.mean(list(own.values()))),
            "participants": own,
        }
        for (name, moment, trials), own in sorted(values.items())
    ]


def _notes(group: Group) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    if group.simulated:
        yield "These answers are simulated. They test the study, and say nothing about people."
    if not (group.design and group.setup):
        return
    if group.setup.display != "xr":
        yield f"The display was {group.setup.display}, not a headset."
    if group.design.name == "paper" and all(m.get("bundled") for m in group.setup.models.values()):
        yield (
            "This is a conceptual replication: the weights and scenes are Foveal's own, "
            "not those of the DGaze paper."
        )
    if unfinished := sum(not (person.finished or person.excluded) for person in group.people):
        yield f"{unfinished} of the participants have not finished. Their answers so far count."
    sittings = Counter(person.enrolment.participant for person in group.people)
    if twice := [participant for participant, count in sittings.items() if count > 1]:
        yield f"These IDs are in more than one folder, and each counts as one person: {twice}."
    digests = {(a.scene, a.attempt.scene_digest) for a in group.answers if a.attempt}
    for scene, count in sorted(Counter(scene for scene, _ in digests).items()):
        if count > 1:
            yield f"The scene {scene} changed during the study: it was seen in {count} versions."
