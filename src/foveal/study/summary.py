"""A report's main results in sentences, for the terminal and the page."""

import math
from collections.abc import Iterator

from foveal.study.methods import PARAMETERS
from foveal.study.report import Figures


def p_value(p: float) -> str:
    """Four digits, and never the 0 that a float underflows to."""
    return f"{max(p, 1e-300):.4g}" if math.isfinite(p) else "–"


def preference_sentence(comparison: Figures, adjusted: bool) -> str:
    """`adjusted` adds the p that allows for the study's other comparisons."""
    test, a, b = comparison["by_participant"], comparison["a"], comparison["b"]
    if not test["n"]:
        return f"No answers count yet for {a} against {b}."
    people = f"{test['participants']} participant{'s' * (test['participants'] > 1)}"
    holm = f", or {p_value(test['p_holm'])} with Holm's adjustment" if adjusted else ""
    return (
        f"Averaged over {people}, {a} was preferred to {b} {test['share']:.1%} of the time "
        f"(95% interval {test['low']:.1%} to {test['high']:.1%}; by participant, "
        f"p = {p_value(test['p'])}{holm})."
    )


def threshold_sentence(threshold: Figures) -> str:
    stairs, count = threshold["staircase"], len(threshold["participants"])
    if not count:
        return f"No answers count yet for the staircase {threshold['name']}."
    setting, unit = PARAMETERS[stairs["parameter"]]
    sentence = (
        f"{stairs['reference']} was preferred to {stairs['condition']} 75% of the time at a "
        f"{setting} of {threshold['threshold']:.4g}{unit}"
    )
    if math.isfinite(threshold["low"]):
        sentence += (
            f" (geometric mean of {count} participants; 95% interval {threshold['low']:.4g} to "
            f"{threshold['high']:.4g}{unit})"
        )
    if beyond := threshold["out_of_range"]:
        sentence += (
            f". For {beyond} of {count} the threshold lies beyond the levels shown, so it is "
            "only a bound: widen the range, or add trials"
        )
    return f"{sentence}."


def summary_lines(report: Figures) -> Iterator[str]:
    if not report["groups"]:
        yield "There are no answers yet."
    for group in report["groups"]:
        label = group["label"]
        left_out = "".join(f"; {n} left out ({why})" for why, n in group["left_out"].items())
        yield f"{label}: {group['counted']} trials count{left_out}"
        yield from (f"  {note}" for note in group["notes"])
        comparisons = [found for found in report["comparisons"] if found["group"] == label]
        for found in comparisons:
            yield f"  {preference_sentence(found, len(comparisons) > 1)}"
            if count := found["n"]:
                paired = f"t({count - 1}) = {found['t']:.4f}, p = {p_value(found['p_t'])}"
                yield (
                    f"    By trial, {found['wins_a']} of {count}: "
                    f"{paired if math.isfinite(found['t']) else 'no t, as all answers agree'}; "
                    f"Wilcoxon p = {p_value(found['p_wilcoxon'])}; "
                    f"binomial p = {p_value(found['p_binomial'])}"
                )
        for found in report["thresholds"]:
            if found["group"] == label:
                yield f"  {threshold_sentence(found)}"
