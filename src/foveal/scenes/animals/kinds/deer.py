"""A sika stag in its spotted summer coat, 1.03 m at the withers."""

import numpy as np

from foveal.scenes.animals.anatomy import Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.animals.loft import strand
from foveal.scenes.worlds.paint import ramp


def _paint(coat: Coat) -> None:
    coat.paint("#92603a")
    coat.paint("#a67c50", 0.8 * ramp(coat.up, 85, 62) + 0.2 * ramp(coat.mottle(7), -1, 1))
    coat.paint("#775a3e", 0.85 * ramp(coat.along, 5.8, 7.5), on="trunk")
    coat.paint(
        "#4d321d",
        0.8 * ramp(coat.side, 5, 0) * (coat.top > 0) * ramp(coat.along, 11.5, 10),
        on="trunk",
    )
    rows = (coat.up - coat.side * 0.45 + 1.1 * coat.mottle(7, 1)) / 6
    columns = (coat.forward + 1.6 * coat.mottle(6, 2)) / 8 + np.floor(rows) * 0.4
    spots = ramp(np.hypot((columns % 1 - 0.5) * 1.1, rows % 1 - 0.5), 0.27, 0.14)
    coat.paint("#dcd0b8", spots * coat.patch((-10, 91), (48, 21), 0.15) * (coat.side > 2.5))
    coat.paint("#eadfc9", ramp(coat.top, -0.6, -0.88) * ramp(coat.along, 6.5, 5.5), on="trunk")
    coat.paint("#c4b496", ramp(coat.faces_out, -0.2, -0.8) * ramp(coat.up, 25, 55), on="fore hind")
    coat.paint("#7b5a3a", ramp(coat.up, 42, 18))
    coat.paint("#211b17", ramp(coat.up, 5, 4))
    coat.paint("#3c2a1b", 0.7 * coat.patch((-57, 84), (11, 17), 0.2))
    coat.paint("#ddd7c9", coat.patch((-57, 83), (9, 16), 0.15))
    coat.paint("#5d3d22", ramp(coat.side, 2, 0.8) * (coat.faces_forward < 0), on="tail")
    coat.paint("#d2c7b3", ramp(coat.top, -0.4, -0.8) * ramp(coat.along, 8.2, 9.2), on="trunk")
    coat.paint(
        "#d8c6a8", 0.45 * coat.patch((75, 134.5, 6), (3.6, 2.6, 3)) + 0.3 * coat.patch((88, 124), 4)
    )
    coat.paint("#17120f", coat.patch((93.8, 126.5), 2.8, 0.2))
    coat.paint(
        "#17120f", ramp(coat.along, 12.4, 13) * ramp(abs(coat.top + 0.4), 0.16, 0.04), on="trunk"
    )
    coat.paint("#b5a08c", ramp(coat.faces_forward, 0.5, 0.85), on="ear")
    coat.paint("#6f5b43", on="antler")
    coat.paint("#e6dcc3", ramp(coat.along, 0.6, 2), on="tine")
    coat.paint("#6f5b43", ramp(coat.along, 1.6, 0.4), on="tine")
    coat.paint("#e6dcc3", ramp(coat.along, 3.5, 5), on="antler")
    coat.eye((75.5, 134.5, 6), 1.3)


DEER = Anatomy(
    trunk=(
        (-53, 94, -55, 79, 6),
        (-47, 102, -48, 71, 12.5),
        (-32, 105, -33, 68, 15),
        (-15, 102, -16, 63, 16),
        (4, 100, 4, 58, 18),
        (22, 103, 26, 58, 15),
        (32, 105, 44, 67, 12.5),
        (40, 111, 53, 84, 10),
        (47, 121.5, 61, 100, 8.6),
        (55, 133, 66, 115, 7),
        (66, 141, 69, 122, 6.8),
        (77, 139, 74, 122, 6.9),
        (84, 133.5, 81, 122, 4.2),
        (91, 129.5, 88, 121, 3.2),
        (93.5, 127.5, 91.5, 122, 2.4),
    ),
    fore=(
        (96, 32, 22, 2, 6),
        (79, 44, 19, 6, 9.5),
        (61, 37, 21, 5, 9.5),
        (49, 34, 24.5, 3.3, 9),
        (37, 31.5, 26.3, 2.1, 8.3),
        (33, 32, 26, 2.6, 8),
        (28, 30.8, 26.8, 1.7, 8),
        (13, 30.5, 26.8, 1.6, 8),
        (9, 31.2, 25.8, 2.2, 8),
        (4.5, 32.6, 27.6, 2.1, 8),
        (0, 35.5, 28, 2.7, 8),
    ),
    hind=(
        (100, -29, -42, 2, 6),
        (85, -19, -55, 7.5, 9.5),
        (66, -21, -50, 6.5, 10.5),
        (54, -34, -49, 3.8, 10),
        (45, -44.5, -52.5, 2.2, 9.5),
        (40, -47, -56, 2.7, 9.3),
        (33, -48.5, -53.5, 1.8, 9.3),
        (13, -47, -51, 1.7, 9.3),
        (9, -45.8, -51.4, 2.2, 9.3),
        (4.5, -44, -49, 2.1, 9.3),
        (0, -41, -48.5, 2.7, 9.3),
    ),
    ear=((66, 136, 4.5, 1.3, 1.5), (64, 141, 11, 1.3, 3.8), (63, 146, 17.5, 0.4, 0.8)),
    tail=(
        (-50, 98, 0, 2, 2.5),
        (-57, 94, 0, 2.4, 3.8),
        (-60, 86, 0, 2.2, 3.6),
        (-60, 78, 0, 0.6, 0.8),
    ),
    extras=(
        strand(
            "antler",
            (
                (71, 138, 3, 1.8, 1.8),
                (68, 147, 7, 1.7, 1.7),
                (61, 158, 16, 1.5, 1.5),
                (58, 171, 22, 1.4, 1.4),
                (60, 183, 22, 1.1, 1.1),
                (65, 194, 17, 0.3, 0.3),
            ),
        ),
        strand("tine brow", ((69, 145, 6, 1.3, 1.3), (78, 149, 8, 1, 1), (83, 158, 9, 0.3, 0.3))),
        strand(
            "tine middle", ((60, 161, 18, 1.2, 1.2), (69, 165, 21, 1, 1), (74, 174, 22, 0.3, 0.3))
        ),
        strand(
            "tine top", ((58, 174, 22, 1.1, 1.1), (52, 181, 24, 0.9, 0.9), (50, 190, 24, 0.3, 0.3))
        ),
    ),
    paint=_paint,
    stride_m=0.98,
    period_s=1.05,
)
