"""A model's card as Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from foveal.predictors.weights import Card, Member


def _group(members: Sequence[Member]) -> str:
    people = ", ".join(sorted({member.participant for member in members}))
    return f"{len(members)} recordings of {people}" if members else "nothing"


def _figures(figures: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    keys = list(dict.fromkeys(key for row in figures.values() for key in row))
    yield "| | " + " | ".join(figures) + " |"
    yield "| --- " * (len(figures) + 1) + "|"
    for key in keys:
        yield f"| {key} | " + " | ".join(str(row.get(key, "")) for row in figures.values()) + " |"


def card_text(card: Card) -> str:
    """Data, split, recipe, figures and limits."""
    inputs = [name + " (as blobs)" * (name == "saliency" and card.blobs) for name in card.inputs]
    split = [f"- Trained on {_group(card.training)}", f"- Held out: {_group(card.validation)}"]
    sections = {
        "Model": [
            f"- Inputs: {', '.join(inputs) or 'none'}",
            f"- Horizons: {', '.join(f'{ms:g}' for ms in card.horizons_ms)} ms",
            f"- Relative to the resting gaze: {'yes' if card.relative else 'no'}",
        ],
        "Data": [card.trained_on],
        "Split": split if card.training else [],
        "Recipe": [f"- {name}: {value}" for name, value in card.recipe.items()],
        "Figures": list(_figures(card.figures)) if card.figures else [],
        "Limits": [f"- {limit}" for limit in card.limits],
    }
    parts = [f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    return "\n\n".join([f"# {card.model}", *parts]) + "\n"
