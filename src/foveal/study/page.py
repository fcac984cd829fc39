"""A study's report as a page to read."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from foveal.analysis.page import COLORS, Page
from foveal.recording.tables import format_rows
from foveal.study.design import Staircase
from foveal.study.methods import PARAMETERS
from foveal.study.report import Figures
from foveal.study.staircase import CRITERION, share_correct
from foveal.study.summary import p_value, preference_sentence, threshold_sentence

MAX_CURVES = 40
_SHARE_HEADER = ("Participants", "Trials", "Share", "95% interval")


def write_page(report: Figures, tidy: dict[str, list[Any]], path: Path) -> None:
    """Write the result of `build_report`, with the table of trials to download."""
    page = Page("Study report" + " (simulated)" * report["simulated"])
    if not report["groups"]:
        page.paragraph("There are no answers yet.")
    if len(report["groups"]) > 1:
        page.warning(
            f"These runs fall into {len(report['groups'])} groups that differ in study, observer, "
            "display, weights, tracker, eye size or interval length. Each is reported by itself."
        )
    for group in report["groups"]:
        label = group["label"]
        suffix = f" ({label})" if len(report["groups"]) > 1 or group["simulated"] else ""
        for note in group["notes"]:
            page.warning(f"{label}: {note}" if len(report["groups"]) > 1 else note)
        comparisons = [found for found in report["comparisons"] if found["group"] == label]
        for comparison in comparisons:
            page.section(f"{comparison['a']} against {comparison['b']}{suffix}")
            _comparison(page, comparison, adjusted=len(comparisons) > 1)
        for threshold in (found for found in report["thresholds"] if found["group"] == label):
            page.section(f"Threshold: {threshold['name']}{suffix}")
            _threshold(page, threshold)
        page.section(f"Participants and data quality{suffix}")
        _quality(page, group)
        if "methods" in group:
            page.section(f"Methods{suffix}")
            _methods(page, group)
    page.section("Data")
    text = "".join([*format_rows([[name] for name in tidy]), *format_rows(list(tidy.values()))])
    page.download("Every trial as CSV", "trials.csv", text)
    page.write(path)


def _percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else "–"


def _share_cells(test: Figures) -> list[Any]:
    interval = f"{_percent(test['low'])} to {_percent(test['high'])}" if test["n"] else "–"
    return [test["participants"], test["n"], _percent(test["share"]), interval]


def _comparison(page: Page, comparison: Figures, adjusted: bool) -> None:
    a, test, marked = comparison["a"], comparison["by_participant"], comparison["marked"]
    page.paragraph(preference_sentence(comparison, adjusted))
    if marked["n"]:
        page.paragraph(
            f"{marked['n']} trials were past the limit for missed frames or tracker loss, and are "
            f"left out; {a} was chosen in {marked['wins_a']} of them."
        )
    if not comparison["n"]:
        return
    _preference_figure(page, comparison)
    page.table(
        ("Test", "Unit", "Statistic", "p"),
        [
            (
                "t test of shares" if math.isfinite(test["t"]) else "Sign test",
                f"{test['participants']} participants",
                _t(test["t"], test["participants"]),
                p_value(test["p"]),
            ),
            *(
                (name, f"{comparison['n']} trials", statistic, p_value(comparison[key]))
                for name, statistic, key in (
                    ("Paired t test", _t(comparison["t"], comparison["n"]), "p_t"),
                    ("Wilcoxon signed-rank test", "–", "p_wilcoxon"),
                    ("Exact binomial test", f"{comparison['wins_a']} for {a}", "p_binomial"),
                )
            ),
        ],
        "Report the first. The paired t and Wilcoxon tests are those of the DGaze paper. Like the "
        "binomial test, they take one person's trials as independent, so their p is too small "
        "where people differ.",
    )
    order = comparison["order"]
    parts = [
        *((scene or "(no scene)", part) for scene, part in comparison["scenes"].items()),
        (f"{a} shown first", order["a_first"]),
        (f"{a} shown second", order["a_second"]),
    ]
    page.table(
        ("Scene or order", *_SHARE_HEADER),
        [(name, *_share_cells(part)) for name, part in parts],
        f"The share of choices for {a}, averaged over participants. Whatever it showed, the first "
        f"interval was chosen in {_percent(order['chose_first']['share'])} "
        f"(p = {p_value(order['chose_first']['p'])} against one half).",
    )
    page.table(
        ("Participant", "Trials", f"Chose {a}", "Share"),
        [
            (name, own["n"], own["wins_a"], _percent(own["wins_a"] / own["n"]))
            for name, own in comparison["participants"].items()
        ],
    )


def _t(t: float, count: int) -> str:
    return f"t({count - 1}) = {t:.4f}" if math.isfinite(t) else "–"


def _preference_figure(page: Page, comparison: Figures) -> None:
    shares = [own["wins_a"] / own["n"] for own in comparison["participants"].values()]
    scenes = list(comparison["scenes"].items())[:12]
    rows = [("All scenes", comparison["by_participant"]), *scenes]
    caption = "Left: the mean share with its 95% interval. Right: each participant's own share."
    with page.figure(caption) as figure:
        means, people = figure.subplots(1, 2)
        for at, (_, test) in enumerate(rows):
            color = COLORS[0] if at == 0 else COLORS[-1]
            means.plot([test["low"], test["high"]], [at, at], color=color)
            means.plot(test["share"], at, "o", color=color)
        means.set_yticks(range(len(rows)), [name[-30:] for name, _ in rows])
        means.set_ylim(len(rows) - 0.5, -0.5)
        people.hist(shares, np.linspace(-0.025, 1.025, 22).tolist(), rwidth=0.9)
        people.set_ylabel("Participants")
        people.yaxis.get_major_locator().set_params(integer=True)
        for axes in (means, people):
            axes.axvline(0.5, color="0.6", linestyle=":")
            axes.set(xlim=(-0.04, 1.04), xlabel=f"Choices for {comparison['a'][:30]}")
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        _stamp(figure, comparison)


def _stamp(figure: Any, result: Figures) -> None:
    """Figures get copied out of pages, so they carry the mark themselves."""
    if result["simulated"]:
        figure.suptitle("Simulated answers", color=COLORS[1], fontsize="medium")


def _threshold(page: Page, threshold: Figures) -> None:
    page.paragraph(threshold_sentence(threshold))
    if not threshold["n"]:
        return
    stairs, fits = Staircase(**threshold["staircase"]), threshold["participants"]
    levels = np.geomspace(stairs.start, stairs.limit, 80)
    pooled = [(x["level"], x["correct"] / x["n"], x["n"]) for x in threshold["levels"]]
    shown, shares, counts = np.array(pooled).T
    caption = (
        f"Lines are participants' fits (up to {MAX_CURVES}), and dots the pooled answers; a larger "
        "dot has more. The band is the 95% interval of the mean threshold."
    )
    with page.figure(caption) as figure:
        axes = figure.subplots()
        for fit in list(fits.values())[:MAX_CURVES]:
            curve = share_correct(stairs, levels, fit["threshold"], fit["spread"])
            axes.plot(levels, curve, color=COLORS[-1], alpha=0.4, linewidth=1)
        axes.scatter(shown, shares, 6 + 150 * counts / counts.max(), zorder=3)
        axes.axhline(CRITERION, color="0.6", linestyle=":")
        axes.axvline(threshold["threshold"], color=COLORS[1])
        if math.isfinite(threshold["low"]):
            axes.axvspan(threshold["low"], threshold["high"], color=COLORS[1], alpha=0.15)
        low, high = sorted((stairs.start, stairs.limit))
        setting, unit = PARAMETERS[stairs.parameter]
        axes.set(xscale="log", xlim=(low / 1.1, high * 1.1), xlabel=setting.capitalize())
        axes.set(ylim=(min(0.4, shares.min() - 0.05), 1.05))
        axes.set_ylabel(f"Choices for {stairs.reference[:30]}")
        axes.set_xticks([float(f"{tick:.2g}") for tick in np.geomspace(low, high, 7)])
        axes.xaxis.set(
            major_formatter=StrMethodFormatter("{x:g}" + unit), minor_formatter=NullFormatter()
        )
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _stamp(figure, threshold)
    page.table(
        ("Participant", "Trials", "Threshold", "95% from", "to", "Within the range"),
        [
            (name, *(fit[key] for key in ("n", "threshold", "low", "high", "within")))
            for name, fit in fits.items()
        ],
    )


def _quality(page: Page, group: Figures) -> None:
    left_out = ", ".join(f"{count} ({reason})" for reason, count in group["left_out"].items())
    page.paragraph(f"Trials that count: {group['counted']}. Left out: {left_out or 'none'}.")
    if "participants" not in group:
        return
    people = group["participants"]
    fields = list(people[0]["fields"])
    page.table(
        ("Participant", "Number", "Trials", "Marked", "Catch trials failed", *fields, "Excluded"),
        [
            (
                *(person["participant"], person["number"]),
                *(f"{person['trials_completed']} of {person['trials']}", person["marked"]),
                f"{person['catch_failures']} of {person['catch_trials']}",
                *(person["fields"].get(name) for name in fields),
                person["excluded"] or "no",
            )
            for person in people
        ],
        f"The number is the place in the counterbalancing. Withdrawn: {group['withdrawn']}.",
    )
    page.table(
        ("Condition", "Intervals", "Frames", "Missed", "Share", "Tracker loss", "Pauses"),
        [
            (
                *(name, own["intervals"], own["frames"], own["missed"]),
                *(_percent(own["missed_share"]), _percent(own["tracker_loss"]), own["pauses"]),
            )
            for name, own in group["conditions"].items()
        ],
        "Over all intervals. A condition that misses more frames may be told apart by that alone.",
    )
    if group["explorations"]:
        keys = ("participant", "scene", "session", "accuracy_before_deg", "accuracy_after_deg")
        page.table(
            ("Participant", "Scene", "Session", "Error before (°)", "after (°)", "Left out"),
            [
                (*(row[key] for key in keys), row["left_out"] or "no")
                for row in group["explorations"]
            ],
            "Training and analysis skip the sessions of marked scenes and of excluded people.",
        )
    if group["ratings"]:
        page.table(
            ("Rating", "When", "Participants", "Mean", "Lowest", "Highest"),
            [
                (r["name"], r["when"], len(values), r["mean"], min(values), max(values))
                for r in group["ratings"]
                if (values := list(r["participants"].values()))
            ],
        )


def _methods(page: Page, group: Figures) -> None:
    page.paragraph(group["methods"])
    page.table(
        ("Condition", "Predictor", "Trained on", "SHA-256"),
        [
            (
                name,
                model.get("name"),
                model.get("trained_on") or None,
                model.get("sha256", "")[:12] or None,
            )
            for name, model in group["setup"]["models"].items()
        ],
    )
