"""Text as a picture, in any language that a font on this computer covers."""

import importlib.util
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, features

LINE_SPACING = 1.35
FONT_FOLDERS = (
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
    "/usr/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "~/Library/Fonts",
)
# Upright screen fonts, tried before the rest of the system's.
_PLAIN = re.compile(r"(segoeui|msyh|yugothr|malgun|nirmala|leelawui|notosans.*-regular)$", re.I)
# A line may end after a space, or after a Chinese or Japanese sign that no punctuation follows.
_BREAK = re.compile(
    r"(?<= )|(?<=[\u3001-\u9fff\uff01-\uff60])(?![\u3001\u3002\uff01-\uff1f」』ー])"
)
# Scripts that run from right to left or join their letters: Hebrew to Myanmar, and Khmer.
_SHAPED = re.compile(r"[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff]")


def letter(text: str, width_px: int, size_px: int) -> NDArray[np.uint8]:
    """Coverage of the wrapped and centred text, (height, `width_px`), with the top row first."""
    lines = []
    for paragraph in text.splitlines() or [""]:
        font = _font(_best_font(paragraph), size_px)
        lines += [(line, font) for line in _wrap_evenly(paragraph, font, width_px)]
    step_px = round(size_px * LINE_SPACING)
    image = Image.new("L", (width_px, step_px * len(lines)))
    draw = ImageDraw.Draw(image)
    for row, (line, font) in enumerate(lines):
        draw.text((width_px / 2, row * step_px + size_px), line, 255, font, anchor="ms")
    return np.asarray(image)


def lettering_problem(text: str) -> str | None:
    """Why `letter` would draw the text wrongly on this computer, with the remedy."""
    for paragraph in text.splitlines():
        if lacking := _lacking(_best_font(paragraph), paragraph):
            return (
                f"no font on this computer has {' '.join(sorted(lacking)[:8])} with the rest of "
                "that line; install one that does, such as Noto Sans for that script"
            )
    if _SHAPED.search(text) and not features.check_feature("raqm"):
        return "this script needs the FriBiDi library; install it (fribidi.dll on Windows)"
    return None


def _wrap_evenly(paragraph: str, font: ImageFont.FreeTypeFont, width_px: int) -> list[str]:
    """As few lines as fit, and narrow enough that no word is left alone on the last."""
    lines = list(_wrap(paragraph, font, width_px))
    even_px = font.getlength(paragraph) / len(lines) + 2 * font.size
    if len(lines) > 1 and even_px < width_px:
        return min(list(_wrap(paragraph, font, round(even_px))), lines, key=len)
    return lines


def _wrap(paragraph: str, font: ImageFont.FreeTypeFont, width_px: int) -> Iterator[str]:
    line = ""
    for word in _BREAK.split(paragraph.expandtabs(1)):
        for piece in [word] if font.getlength(word.rstrip()) <= width_px else word:
            if line and font.getlength((line + piece).rstrip()) > width_px:
                yield line.strip()
                line = ""
            line += piece
    yield line.strip()


@lru_cache(256)
def _best_font(paragraph: str) -> Path:
    # matplotlib ships DejaVu Sans, so Latin, Greek and Cyrillic look the same on every computer.
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    best = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    if paragraph.isascii() or not (fewest := len(_lacking(best, paragraph))):
        return best
    for path in _system_fonts():
        try:
            count = len(_lacking(path, paragraph))
        except OSError:  # A bitmap font, which cannot be scaled.
            continue
        if count < fewest:
            best, fewest = path, count
        if not fewest:
            break
    return best


@lru_cache(1)
def _system_fonts() -> list[Path]:
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in FONT_FOLDERS]
    paths = [path for folder in folders for path in folder.rglob("*.[oOtT][tT][fFcC]")]
    return sorted(paths, key=lambda path: (not _PLAIN.match(path.stem), len(path.stem), path))


def _lacking(path: Path, text: str) -> set[str]:
    """The visible characters for which the font draws the same box as for a noncharacter."""
    font = _font(path, 24, ImageFont.Layout.BASIC)
    box = bytes(font.getmask("\U0010ffff"))
    visible = {c for c in text if unicodedata.category(c) not in ("Zs", "Cc", "Cf")}
    return {c for c in visible if bytes(font.getmask(c)) == box}


@lru_cache(16)
def _font(
    path: Path, size_px: int, layout: ImageFont.Layout | None = None
) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px, layout_engine=layout)
