"""A ginger tabby cat, 0.27 m at the shoulder."""

import numpy as np

from foveal.scenes.animals.anatomy import Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.worlds.paint import ramp


def _paint(coat: Coat) -> None:
    coat.paint("#c08a4e")
    waver = 0.9 * coat.mottle(2.5)
    ribs = ramp(np.sin(1.9 * coat.forward + 0.25 * coat.up + waver), 0, 0.8)
    bands = ramp(np.sin(2.3 * coat.up + waver), 0.1, 0.8)
    limb = ramp(coat.up, 19, 15) * (coat.part != "trunk")
    coat.paint(
        "#7f4823", 0.8 * (ribs + (bands - ribs) * limb) * (coat.forward < 21), on="trunk fore hind"
    )
    coat.paint("#7f4823", 0.8 * ramp(np.sin(coat.along * 9), -0.1, 0.6), on="tail")
    coat.paint(
        "#7f4823", 0.7 * ramp(coat.side, 1.2, 0.3) * (coat.top > 0) * (coat.along < 9), on="trunk"
    )
    brow = ramp(np.cos(coat.side * 6), 0, 0.8) * coat.patch((23, 33), (3.4, 2.4))
    coat.paint("#7f4823", 0.8 * brow, on="trunk")
    coat.paint("#ddd5c6", ramp(coat.top, -0.5, -0.8), on="trunk")
    coat.paint(
        "#ddd5c6",
        np.maximum(ramp(coat.up + 0.4 * waver, 4.4, 3.4), coat.patch((28.6, 26.6), 2, 0.3)),
    )
    coat.paint("#a85d5a", coat.patch((29.2, 28, 0), (1, 0.5, 0.7), 0.2))
    coat.paint(
        "#5a3a30", ramp(coat.along, 12.6, 13) * ramp(abs(coat.up - 26.6), 0.14, 0.04), on="trunk"
    )
    coat.paint("#c4948a", ramp(coat.faces_forward, 0.65, 0.9), on="ear")
    coat.eye((27.2, 29.9, 1.9), 0.7, iris="#8f9e45")


CAT = Anatomy(
    trunk=(
        (-19.5, 25, -20.3, 20, 2.4),
        (-17.3, 27.2, -17.8, 16.5, 4.4),
        (-12.5, 28.2, -12.5, 15, 5.4),
        (-6, 27.8, -6, 14.3, 5.8),
        (1, 26.6, 1, 13.8, 6),
        (8, 27, 9, 13.6, 5.4),
        (12, 27.2, 15.5, 15.3, 4.9),
        (14.5, 28, 18.6, 18.8, 4.3),
        (16.8, 28.9, 20.2, 21.6, 3.8),
        (18.6, 31, 21.3, 23.6, 4.1),
        (21.8, 33.4, 23, 24.2, 5),
        (25.7, 32.8, 25.4, 24.6, 4.6),
        (27.6, 30.4, 27, 25.3, 3),
        (28.7, 28.7, 28.2, 25.7, 1.8),
        (29.2, 28.1, 28.8, 26.3, 1.2),
    ),
    fore=(
        (25.5, 13, 9, 0.8, 2),
        (20, 16.6, 7.4, 2.2, 3.4),
        (13.8, 13.8, 7.8, 2, 3.4),
        (10.5, 13.2, 8.8, 1.7, 3.2),
        (6, 12.7, 9.6, 1.35, 2.9),
        (4.6, 12.8, 9.6, 1.35, 2.8),
        (3.6, 12.9, 10, 1.3, 2.8),
        (2.6, 13.2, 10.3, 1.3, 2.8),
        (1.9, 14, 10.3, 1.5, 2.8),
        (1, 14.8, 10.4, 1.75, 2.8),
        (0, 14.8, 10.7, 1.6, 2.8),
    ),
    hind=(
        (26.5, -12, -16, 0.8, 2.2),
        (22, -8.6, -20.2, 2.7, 3.5),
        (15.5, -8.8, -18.8, 2.5, 3.9),
        (12, -12.4, -19, 1.8, 3.8),
        (9.4, -16.4, -20.2, 1.2, 3.6),
        (7.8, -17.7, -21.2, 1.25, 3.5),
        (6, -17.8, -20.5, 1.15, 3.5),
        (2.7, -16.9, -19.5, 1.2, 3.5),
        (1.9, -15.9, -19.4, 1.45, 3.5),
        (1, -14.9, -19.2, 1.7, 3.5),
        (0, -14.9, -18.9, 1.55, 3.5),
    ),
    ear=((23.2, 30.6, 2.4, 1.5, 2.3), (23.4, 33.4, 3.2, 1, 1.8), (23.9, 36.2, 4, 0.2, 0.25)),
    tail=(
        (-18, 25.5, 0, 1.4, 1.4),
        (-23, 27.5, 0, 1.3, 1.3),
        (-26.5, 32, 0, 1.35, 1.35),
        (-27.5, 38, 0, 1.35, 1.35),
        (-27.8, 43.5, 0, 1.3, 1.3),
        (-31, 47, 0, 1.05, 1.05),
    ),
    extras=(),
    paint=_paint,
    stride_m=0.3,
    period_s=0.65,
    wag=(7.0, 1),
)
