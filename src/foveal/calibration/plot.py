"""The picture of a calibration. Pillow draws it, as Matplotlib would stall the headset."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from foveal.calibration.validation import TargetQuality, Validation
from foveal.core.gaze import GazeSource
from foveal.geometry import Array, Gaze

WIDTH_PX, HEIGHT_PX, HEADER_PX = 1280, 1120, 100  # drawn at twice the size, for smooth lines
INK, FAINT, GRID = "#202124", "#80868b", "#e8eaed"
GOOD, BAD = "#0072b2", "#d55e00"


def plot_calibration(
    points: Sequence[TargetQuality], validation: Validation | None, source: GazeSource
) -> Array:
    """RGB bytes: the fitted `points` in grey, and each validation target with its samples."""
    image = Image.new("RGB", (WIDTH_PX, HEIGHT_PX), "white")
    draw = ImageDraw.Draw(image)
    small, large = ImageFont.load_default(24), ImageFont.load_default(32)
    checked = validation.targets if validation else ()
    reach = np.abs([t.target for t in (*points, *checked)] or [Gaze()]).max(axis=0) * 1.15 + 3
    scale = min(WIDTH_PX / 2 / reach[0], (HEIGHT_PX - HEADER_PX) / 2 / reach[1])
    middle = np.array([WIDTH_PX / 2, (HEIGHT_PX + HEADER_PX) / 2])

    def pixels(gaze_deg: Sequence[float] | Array) -> list[float]:
        flat: list[float] = (middle + np.multiply(gaze_deg, (scale, -scale))).ravel().tolist()
        return flat

    for angle_deg in range(-60, 61, 5 if reach.max() < 30 else 10):
        x, y = pixels((angle_deg, angle_deg))
        draw.line((x, 0, x, HEIGHT_PX), GRID, 2)
        draw.line((0, y, WIDTH_PX, y), GRID, 2)
        draw.text((x, HEIGHT_PX - 6), f"{angle_deg}°", FAINT, small, "md")
        draw.text((6, y), f"{angle_deg}°", FAINT, small, "lm")

    def mark(quality: TargetQuality, color: str, ring_deg: float, text: str) -> None:
        x, y = pixels(quality.target)
        if len(quality.gaze_deg):
            for sample in quality.gaze_deg[:: len(quality.gaze_deg) // 100 + 1]:
                draw.circle(pixels(sample), 2.5, color)
            draw.line([x, y, *pixels(np.median(quality.gaze_deg, axis=0))], color, 3)
        draw.circle((x, y), ring_deg * scale, outline=color, width=2)
        draw.line((x - 9, y, x + 9, y), INK, 2)
        draw.line((x, y - 9, x, y + 9), INK, 2)
        draw.text((x, y + ring_deg * scale + 6), f"{quality.label} {text}", color, small, "ma")

    for point in points:
        mark(point, FAINT, 0.6, "no gaze" if math.isnan(point.accuracy_deg) else "")
    title = "Failed before validation"
    if validation:
        for t in checked:
            color = GOOD if t.accuracy_deg <= validation.threshold_deg else BAD
            figure = "no gaze" if math.isnan(t.accuracy_deg) else f"{t.accuracy_deg:.2f}°"
            mark(t, color, validation.threshold_deg, figure)
        title = f"{'Passed' if validation.passed else 'Failed'}: {validation.figures()}"
    if source == GazeSource.SIMULATED:
        title = f"Simulated. {title}"
    draw.rectangle((0, 0, WIDTH_PX, HEADER_PX), "white")
    draw.text((20, 14), title, GOOD if validation and validation.passed else BAD, large)
    legend = "Numbers: calibration targets.   Letters: validation targets, ringed at the threshold."
    draw.text((20, 60), legend, FAINT, small)
    return np.asarray(image.reduce(2))
