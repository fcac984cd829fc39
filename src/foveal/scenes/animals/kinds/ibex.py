"""An Alpine ibex buck, 0.92 m at the withers."""

import numpy as np

from foveal.scenes.animals.anatomy import Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.animals.loft import strand
from foveal.scenes.worlds.paint import ramp


def _paint(coat: Coat) -> None:
    coat.paint("#826c53")
    coat.paint("#9f8b6e", 0.8 * coat.patch((-8, 76), (30, 13), 0.9))
    coat.paint(
        "#66503a", 0.25 * ramp(coat.mottle(5), -1, 1) + 0.6 * coat.patch((42, 62), (18, 26), 0.8)
    )
    coat.paint("#443425", 0.8 * ramp(coat.side, 3.5, 0.5) * (coat.top > 0), on="trunk")
    coat.paint("#4a3828", 0.8 * ramp(coat.top, -0.35, -0.62) * ramp(coat.along, 7, 5), on="trunk")
    coat.paint("#e2d8c3", ramp(coat.top, -0.68, -0.82) * ramp(coat.along, 5.5, 4.5), on="trunk")
    coat.paint("#3b2e23", ramp(coat.up + 8 * coat.top * -1, 52, 28), on="fore hind")
    coat.paint("#d9cdb5", 0.8 * ramp(coat.top, -0.3, -0.8) * ramp(coat.up, 30, 24), on="fore hind")
    coat.paint("#1d1916", ramp(coat.up, 5, 4))
    coat.paint("#cfc6b2", coat.patch((-53, 73), (8, 13), 0.3))
    coat.paint("#5a4533", 0.7 * ramp(coat.along, 10.5, 12) * ramp(coat.top, 0, 0.8), on="trunk")
    coat.paint("#cdbfa6", 0.8 * ramp(coat.along, 12.6, 13.5), on="trunk")
    coat.paint("#1b1613", coat.patch((83.5, 97), 2.2, 0.3))
    coat.paint(
        "#1b1613", ramp(coat.along, 12.4, 13) * ramp(abs(coat.top + 0.4), 0.14, 0.04), on="trunk"
    )
    coat.paint("#cdbfa6", ramp(coat.faces_forward, 0.5, 0.85), on="ear")
    coat.paint("#33271d", on="tail beard")
    coat.paint("#75695a", on="horn")
    ridges = ramp(np.sin(coat.along * 22), -0.2, 0.7) * ramp(coat.along, 6.8, 5.5)
    coat.paint("#43382c", 0.6 * ridges * ramp(abs(coat.top), -0.6, 0.9), on="horn")
    coat.eye((69.5, 108.5, 6.5), 1.35, iris="#a87a2c")


IBEX = Anatomy(
    trunk=(
        (-49, 83, -51, 68, 6.5),
        (-43, 90, -44, 58, 13),
        (-30, 93, -31, 54, 16),
        (-14, 90, -15, 48, 18.5),
        (3, 89, 3, 44, 20),
        (20, 93, 24, 45, 17),
        (30, 95, 41, 52, 14.5),
        (38, 99, 50, 66, 12),
        (45, 105, 56, 80, 9.8),
        (52, 111, 60, 91, 8),
        (61, 116, 63, 96, 7.4),
        (72, 113.5, 66, 96, 7.3),
        (77.5, 106.5, 72, 94.5, 5),
        (82.5, 100, 77.5, 92, 3.8),
        (84, 97, 80.5, 92, 2.8),
    ),
    fore=(
        (86, 30, 20, 2, 7),
        (68, 42, 15, 7, 11),
        (50, 36, 18, 5.8, 11),
        (40, 33, 22, 4, 10.5),
        (30, 30.5, 24, 2.7, 9.8),
        (26.5, 31.2, 23.8, 3.2, 9.5),
        (22, 29.7, 24.6, 2.2, 9.5),
        (12, 29.5, 24.7, 2.1, 9.5),
        (8.5, 30.2, 23.6, 2.8, 9.5),
        (4.5, 31.4, 25.2, 2.7, 9.5),
        (0, 34, 25.4, 3.3, 9.5),
    ),
    hind=(
        (88, -27, -39, 2, 7),
        (73, -17, -51, 8, 10.5),
        (55, -19, -47, 7, 11.5),
        (45, -30, -46, 4.4, 11),
        (37, -39, -48.5, 2.7, 10.5),
        (32.5, -41.5, -51.5, 3.1, 10.3),
        (27, -43, -49, 2.3, 10.3),
        (12, -42, -47, 2.1, 10.3),
        (8.5, -41, -47.6, 2.8, 10.3),
        (4.5, -39.4, -45.6, 2.7, 10.3),
        (0, -36.6, -45.2, 3.2, 10.3),
    ),
    ear=((61, 110, 5.5, 1.1, 1.3), (59, 113, 11, 1.1, 2.5), (57.5, 115.5, 16.5, 0.4, 0.6)),
    tail=((-46, 86, 0, 1.8, 2), (-53, 86, 0, 2, 3), (-58, 82, 0, 1.8, 2.6), (-61, 76, 0, 0.5, 0.6)),
    extras=(
        strand(
            "horn",
            (
                (68, 112, 3.4, 4.2, 2.8),
                (66, 126, 5.5, 4.4, 2.9),
                (59, 139, 9, 4.1, 2.7),
                (47, 148, 13.5, 3.7, 2.4),
                (33, 150, 18, 3.1, 2.1),
                (21, 145, 22, 2.4, 1.7),
                (13, 136, 25, 1.6, 1.2),
                (10, 126, 26, 0.4, 0.4),
            ),
        ),
        strand("beard", ((74, 95, 0, 3, 2), (73, 88, 0, 2.8, 1.8), (73.5, 83, 0, 0.5, 0.4))),
    ),
    paint=_paint,
    stride_m=0.8,
    period_s=1.0,
)
