"""What an activity shows the participant on top of the scene, always at full resolution."""

from dataclasses import dataclass

from foveal.geometry import Gaze, Vector


@dataclass(frozen=True, slots=True)
class Dot:
    """A head-fixed disc with a dark centre, or a ring. `color` is sRGB from 0 to 1."""

    at: Gaze
    radius_deg: float = 0.5
    color: Vector = (1.0, 1.0, 1.0)
    ring: bool = False


@dataclass(frozen=True, slots=True)
class Prompt:
    """`text` stands on a card straight ahead, and `caption` is a small line below the centre.

    With `curtain`, a neutral grey hides the scene. The scene is still drawn behind it, so that
    lifting the curtain costs nothing.
    """

    text: str = ""
    caption: str = ""
    dots: tuple[Dot, ...] = ()
    curtain: bool = False
