"""An evaluation as a table of text, and as an HTML page with the DGaze paper's figures."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foveal.analysis.page import Page

HEADER = (
    "predictor",
    "mean error",
    "SEM",
    "95% over people",
    "95th pct",
    "recall, caps",
    "squares",
)


def headline(summary: Mapping[str, Any]) -> str:
    samples = next(iter(summary["predictors"].values()))["n"]
    return (
        f"{samples:,} samples of {summary['source']} gaze, {summary['horizon_ms']:g} ms ahead. "
        f"Recordings: {summary['recordings']}. People: {summary['people']}."
    )


def score_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    """A row under `HEADER` for each predictor; a star marks one that trained on these data."""
    return [
        [
            name + " *" * bool(score["overlap"]["recordings"]),
            f"{score['mean_error_deg']:.3f}°",
            f"{score['sem_deg']:.3f}°",
            "{:.2f}–{:.2f}°".format(*score["people_ci95_deg"]) if score["people_ci95_deg"] else "–",
            f"{score['p95_deg']:.2f}°",
            f"{score['recall_caps']:.4f}",
            f"{score['recall_squares']:.4f}",
        ]
        for name, score in summary["predictors"].items()
    ]


def evaluation_page(summary: Mapping[str, Any]) -> "Page":
    """The page for `Evaluation.summary()`."""
    from foveal.analysis.page import Page

    page, scores = Page("Gaze prediction"), summary["predictors"]
    page.paragraph(headline(summary))
    for note in summary["notes"]:
        page.warning(note)
    page.table(
        HEADER,
        score_rows(summary),
        "The SEM is the paper's, and treats samples 10 ms apart as independent, which they are "
        "not. The interval is that of the mean of people's own means. Recall is the share of a "
        "15° region round the gaze that a 20° region round the prediction covers.",
    )
    for key, title, x_label, y_label in (
        ("cdf", "Cumulative distribution of the error", "Error (°)", "Share of samples"),
        (
            "by_horizon_deg",
            "Error against horizon, at ten samples a second",
            "Horizon (ms)",
            "Mean error (°)",
        ),
    ):
        page.section(title)
        with page.figure(title) as figure:
            axes = figure.subplots()
            curves = [score.get(key, {}) for score in scores.values()]
            lines = [
                axes.plot(list(map(float, curve)), list(curve.values()), "--" if i > 6 else "-")[0]
                for i, curve in enumerate(curves)
            ]
            axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, None))
            figure.legend(lines, list(scores), loc="outside right upper")
    for kind in ("person", "scene"):
        page.section(f"Mean error in degrees, by {kind}")
        columns = [score[f"by_{kind}_deg"] for score in scores.values()]
        page.table([kind, *scores], [[name, *(c[name] for c in columns)] for name in columns[0]])
    page.section("Models")
    models = {name: score["model"] for name, score in scores.items()}
    page.table(
        ["predictor", "SHA-256", "trained on"],
        [[name, m.get("sha256", "")[:12], m.get("trained_on", "")] for name, m in models.items()],
    )
    return page
