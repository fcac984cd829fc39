"""The statistics of `describe_behaviour`, as a page and as a few lines of text."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.patches import Rectangle

from foveal.analysis.behaviour import AMPLITUDE_EDGES_DEG, CENTRAL_DEG
from foveal.analysis.page import COLORS, Page

Part = Mapping[str, Any]
AXES = ("horizontal", "vertical")


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _rho(value: float) -> str | None:
    return None if math.isnan(value) else f"{value:.3f}"


def _gaze(page: Page, part: Part) -> None:
    (x_deg, y_deg), (sd_x_deg, sd_y_deg) = part["mean_deg"], part["sd_deg"]
    page.paragraph(
        f"{part['share_within_35_deg']:.1%} of the gaze lies within ±35° on both axes (the DGaze "
        f"paper: 98.7%). Its mean is ({x_deg:.1f}°, {y_deg:.1f}°), with standard deviations of "
        f"{sd_x_deg:.1f}° and {sd_y_deg:.1f}°. Spearman's rho between the two axes is "
        f"{_rho(part['xy_spearman']) or 'not defined'} (the paper: 0.02)."
    )
    counts, edges = np.array(part["heat_map"]["counts"]), part["heat_map"]["edges_deg"]
    with page.figure("Gaze relative to the head. The square is ±35°.", (5.6, 4.4)) as figure:
        plot = figure.subplots()
        image = plot.imshow(
            100 * counts / max(counts.sum(), 1),
            "magma",
            PowerNorm(0.5),
            interpolation="none",
            origin="lower",
            extent=(edges[0], edges[-1], edges[0], edges[-1]),
        )
        side = 2 * CENTRAL_DEG
        plot.add_patch(Rectangle((-CENTRAL_DEG, -CENTRAL_DEG), side, side, fill=False, color="w"))
        plot.set(xlabel="right (°)", ylabel="up (°)")
        figure.colorbar(image, label="% of the time in a 2° cell")


def _saccades(page: Page, part: Part) -> None:
    page.table(
        ("", *AXES, "DGaze paper"),
        [
            ("Saccades", *part["count"], ""),
            ("A second", *(f"{rate:.2f}" for rate in part["per_s"]), ""),
            ("Share of the time", *map(_percent, part["share_of_time"]), "1.64%, 1.11%"),
            ("Share up to 5°", *map(_percent, part["share_up_to_5_deg"]), "90.6%, 89.5%"),
        ],
        f"Runs of 10 ms steps faster than {part['threshold_dps']:g}°/s. Noise adds small ones.",
    )
    with page.figure("Saccade amplitudes; the last bin holds all above.", (8, 2.6)) as figure:
        plot = figure.subplots()
        for name, counts in zip(AXES, part["amplitude_counts"], strict=True):
            plot.stairs(counts, AMPLITUDE_EDGES_DEG, label=name, linewidth=1.5)
        plot.set(xlabel="amplitude (°)", ylabel="saccades")
        plot.legend()


def _lags(page: Page, part: Part, other: str, paper: Mapping[str, str]) -> None:
    rows = [("Spearman's rho at lag 0", *map(_rho, part["spearman"]), paper.get("spearman", ""))]
    rows.append(("Peak at a lag of (ms)", *part["peak_lag_ms"], ""))
    if "reaction_time_ms" in part:
        rows.append(("Reaction time (ms)", *part["reaction_time_ms"], paper["reaction"]))
    page.table(("", *AXES, "DGaze paper"), rows, f"Gaze against {other}. A dash: no clear peak.")
    caption = f"Correlation of gaze with {other}. At a negative lag, the gaze comes later."
    with page.figure(caption) as figure:
        plot = figure.subplots()
        curves = zip(AXES, part["spearman_by_lag"], part["peak_lag_ms"], COLORS, strict=False)
        for name, curve, peak_ms, color in curves:
            plot.plot(part["lags_ms"], curve, label=name, color=color)
            if peak_ms is not None:
                plot.plot(peak_ms, curve[part["lags_ms"].index(peak_ms)], "o", color=color)
        plot.axvline(0, color="0.8", zorder=0)
        plot.set(xlabel="lag (ms)", ylabel="Spearman's rho")
        plot.legend()


def _objects(page: Page, part: Part) -> None:
    page.table(
        ("Objects in view", "0", "1", "2", "3 or more"),
        [
            ("Share of the time", *map(_percent, part["share_by_count"])),
            ("DGaze paper", "5.1%", "37.1%", "25.4%", "32.4%"),
        ],
    )
    rows = [
        (count, ("nearest", "second", "third")[rank], *map(_rho, pair))
        for count, ranks in enumerate(part["spearman_by_count"], 1)
        for rank, pair in enumerate(ranks)
    ]
    page.table(
        ("In view", "Object", *AXES), rows, "Spearman's rho of gaze with each object's position."
    )
    _lags(page, part, "the nearest object's position", {"reaction": "230, 280"})


def _head(page: Page, part: Part) -> None:
    _lags(page, part, "head velocity", {"spearman": "0.48, 0.16"})


def _saliency(page: Page, part: Part) -> None:
    caption = "Gaze within ±35°, by tenth of the saliency map's pixels. The line is chance."
    with page.figure(caption) as figure:
        plot, deciles = figure.subplots(), np.arange(1, 11)
        for offset, lag_ms, shares in zip(
            (-0.2, 0.2), part["lags_ms"], part["share_by_decile"], strict=True
        ):
            label = f"the map {-lag_ms} ms earlier" if lag_ms else "the newest map"
            plot.bar(deciles + offset, 100 * np.array(shares), 0.4, label=label)
        plot.axhline(10, color="0.3", linewidth=1)
        plot.set(xlabel="decile (1 is the most salient)", ylabel="% of gaze", xticks=deciles)
        plot.legend()


def behaviour_page(result: Part) -> Page:
    page, used = Page("Gaze behaviour"), result["recordings"]
    if result["source"] != "person":
        page.warning(f"This is {result['source'].upper()} gaze. It says nothing of people's eyes.")
    if foveated := sum(entry["foveated"] for entry in used):
        page.warning(f"{foveated} of these recordings were foveated, and blur steers the eyes.")
    page.paragraph(
        f"Recordings: {len(used)}. Participants: {result['participants']}. Valid gaze: "
        f"{result['samples'] / 6000:.1f} minutes, pooled at 100 Hz. The analysis is that of "
        "section 4 of the DGaze paper (Hu et al. 2020), whose figures are given for comparison."
    )
    for title, key, add in (
        ("Where the gaze lies", "gaze", _gaze),
        ("Saccades", "saccades", _saccades),
        ("Gaze and objects", "objects", _objects),
        ("Gaze and the head", "head", _head),
        ("Gaze and saliency", "saliency", _saliency),
    ):
        page.section(title)
        if "reason" in result[key]:
            page.paragraph(f"No data. {result[key]['reason']}")
        else:
            add(page, result[key])
    page.section("Recordings")
    page.table(
        ("Name", "Participant", "Scene", "Seconds", "Valid samples", "Notes"),
        [
            (
                e["name"],
                e["participant"],
                e["scene"],
                f"{e['duration_s']:.1f}",
                e["samples"],
                " ".join(e["notes"]),
            )
            for e in used
        ],
    )
    if result["left_out"]:
        page.paragraph(f"Left out, for want of valid gaze: {', '.join(result['left_out'])}.")
    return page
