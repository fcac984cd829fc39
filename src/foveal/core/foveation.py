"""Foveation settings: everything that decides the stimulus."""

from dataclasses import dataclass, replace
from typing import Any

from foveal.core.errors import FovealError, unknown

LIMITS = {
    "fovea_deg": (1.0, 60.0),
    "blend_px": (0.0, 500.0),
    "blend_deg": (0.0, 20.0),
    "periphery_scale": (0.05, 1.0),
    "outer_deg": (5.0, 70.0),
    "outer_scale": (0.05, 1.0),
}


@dataclass(frozen=True, slots=True)
class Foveation:
    """How the picture's resolution falls away from the gaze.

    The fovea is a cone of radius `fovea_deg` at full resolution. Outside it lies a border of
    `blend_px` eye-buffer pixels, or of `blend_deg` where that is given. The periphery is shaded at
    `periphery_scale` of full resolution along each axis and, where `outer_deg` is given, at
    `outer_scale` beyond that angle. `quad-views` has a fixed rectangular inset in place of the
    cone, and `off` has one layer.
    """

    mode: str = "paper"
    fovea_deg: float = 20.0
    blend_px: float = 60.0
    blend_deg: float | None = None
    periphery_scale: float = 0.3
    outer_deg: float | None = None
    outer_scale: float = 1 / 6

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise FovealError(
                    f"{name} is {value:g}, which is past the limit. Choose {low:g} to {high:g}."
                )

    def widened(self) -> "Foveation":
        """These settings with a fovea wide enough for a prediction from the head alone."""
        paper = PRESETS["paper"]
        if self.mode != "tracked" or self.fovea_deg >= paper.fovea_deg:
            return self
        return replace(self, fovea_deg=paper.fovea_deg, outer_deg=paper.outer_deg)


PRESETS = {
    "paper": Foveation(),
    "tracked": Foveation("tracked", fovea_deg=10.0, periphery_scale=1 / 3, outer_deg=30.0),
    "quad-views": Foveation("quad-views", periphery_scale=0.5),
    "off": Foveation("off", periphery_scale=1.0),
}


def foveation_preset(mode: str, **changes: Any) -> Foveation:
    """A mode's usual settings, with those `changes` that are not `None`."""
    if mode not in PRESETS:
        raise unknown("foveation", mode, PRESETS)
    return replace(PRESETS[mode], **{k: v for k, v in changes.items() if v is not None})
