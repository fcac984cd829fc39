"""A report as one HTML file that needs no other. All text in it stays text."""

import base64
import io
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={list(COLORS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser draws the text, so it can be in any script
    "svg.hashsalt": "foveal",
    "text.parse_math": False,
}


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


class Page:
    """Add its parts from top to bottom, and then `write` it."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._parts: list[dict[str, Any]] = []

    def section(self, title: str) -> None:
        self._parts.append({"kind": "section", "text": title})

    def paragraph(self, text: str) -> None:
        self._parts.append({"kind": "paragraph", "text": text})

    def warning(self, text: str) -> None:
        """A banner, for what a reader must not miss."""
        self._parts.append({"kind": "warning", "text": text})

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Any]], caption: str = ""
    ) -> None:
        """Floats get four digits, and `None` and NaN a dash; pass text for any other format."""
        cells = [[_cell(value) for value in row] for row in rows]
        self._parts.append({"kind": "table", "header": header, "rows": cells, "text": caption})

    @contextmanager
    def figure(self, caption: str, size_in: tuple[float, float] = (8.0, 3.2)) -> Iterator[Figure]:
        """A matplotlib figure to draw on, inside the `with` block."""
        picture = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
            figure = Figure(size_in, layout="constrained")
            yield figure
            figure.savefig(picture, format="svg", metadata={"Date": None})
        url = _data_url("image/svg+xml", picture.getvalue())
        self._parts.append({"kind": "figure", "url": url, "text": caption})

    def download(self, label: str, file_name: str, text: str) -> None:
        """A link that saves `text`, which the page carries, as a file."""
        url = _data_url("text/plain;charset=utf-8", text.encode())
        self._parts.append({"kind": "download", "url": url, "name": file_name, "text": label})

    def write(self, path: Path) -> None:
        source = resources.files("foveal.analysis").joinpath("page.html").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True)
        html = template.render(
            title=self._title, parts=self._parts, version=metadata.version("foveal")
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
