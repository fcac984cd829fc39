"""A bay riding horse, 1.56 m at the withers."""

from foveal.scenes.animals.anatomy import SPINE, Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.animals.loft import strand
from foveal.scenes.worlds.paint import ramp


def _paint(coat: Coat) -> None:
    coat.paint("#68402a")
    coat.paint("#835436", 0.7 * coat.patch((-52, 128), (26, 22), 0.9))
    coat.paint("#835436", 0.6 * coat.patch((50, 120), (16, 26), 0.9))
    coat.paint("#7c4f33", 0.6 * coat.patch((4, 118), (24, 20), 0.9))
    coat.paint(
        "#4e2914",
        0.45 * coat.patch((-25, 112), (6, 24), 1) + 0.4 * coat.patch((29, 105), (5, 24), 1),
    )
    coat.paint("#4e2914", 0.5 * ramp(coat.faces_up, 0.75, 1) + 0.1 * ramp(coat.mottle(9), -1, 1))
    coat.paint("#1f1815", ramp(coat.up + 3 * coat.mottle(6), 76, 48))
    coat.paint("#cfc7b8", ramp(coat.up + 2 * coat.mottle(4), 29, 26), on="hind")
    coat.paint("#4a423a", ramp(coat.up, 8, 7))
    coat.paint("#2b201c", ramp(coat.along, 12.2, 13.3), on="trunk")
    blaze = ramp(coat.side + 1.2 * abs(coat.along - 11.1), 4, 3.2) * (coat.top > 0)
    coat.paint("#d6d0c3", blaze, on="trunk")
    coat.paint("#0d0a09", coat.patch((143, 147, 4.5), (2, 2.6, 2.6)))
    coat.paint(
        "#0d0a09", ramp(coat.along, 12.7, 13) * ramp(abs(coat.top + 0.45), 0.1, 0.03), on="trunk"
    )
    coat.paint("#2b1c14", ramp(coat.faces_forward, 0.4, 0.9), on="ear")
    coat.paint("#1d1714", on="mane forelock tail")
    coat.paint("#3a2c24", ramp(coat.mottle(2), 0, 1), on="mane forelock tail")
    coat.paint("#2b201c", 0.6 * coat.patch((123, 180, 10), 5, 0.8))
    coat.eye((123, 180, 10), 2.0)


HORSE = Anatomy(
    trunk=(
        (-79, 138, -81, 114, 10),
        (-68, 151, -71, 100, 21),
        (-45, 155.5, -48, 96, 26),
        (-20, 151.5, -22, 89, 27),
        (8, 149.5, 8, 81, 30),
        (35, 156, 42, 82, 24),
        (47, 162, 68, 95, 20),
        (60, 172, 78, 120, 15.5),
        (76, 186, 89, 143, 11.5),
        (94, 196, 102, 163, 9),
        (113, 198, 108, 169, 9.5),
        (127, 186, 112, 161, 10.8),
        (136, 170, 123, 156, 7.4),
        (145.5, 154, 131, 144, 7),
        (148, 145, 136, 138, 6),
    ),
    fore=(
        (142, 50, 34, 3, 9),
        (116, 70, 30, 10, 15),
        (90, 61, 35, 8.5, 15.5),
        (73, 57.5, 41, 6.2, 15),
        (53, 53.5, 44, 4, 14),
        (45, 54.5, 43.5, 5, 14),
        (37, 52, 44.5, 3.3, 14),
        (22, 51.5, 44.5, 3.1, 14),
        (15, 53, 42.5, 4.5, 14),
        (8, 56, 46.5, 4.3, 14),
        (0, 61, 46, 6.3, 14),
    ),
    hind=(
        (148, -42, -62, 3, 11),
        (124, -27, -83, 12, 16.5),
        (95, -30, -76, 11, 17.5),
        (76, -48, -72, 7, 17),
        (61, -62, -76, 4, 16),
        (54, -65, -81, 5, 15.5),
        (43, -68, -77.5, 3.6, 15.5),
        (22, -68, -75.5, 3.2, 15.5),
        (15, -66, -77, 4.5, 15.5),
        (8, -63, -73, 4.3, 15.5),
        (0, -58, -73, 6, 15.5),
    ),
    ear=((112, 193, 5.5, 2.2, 2.6), (114, 203, 7.5, 2.2, 3.4), (117, 212, 8, 0.5, 0.6)),
    tail=(
        (-72, 144, 0, 4, 4),
        (-87, 139, 0, 5.5, 5),
        (-96, 120, 0, 8.5, 7),
        (-98, 94, 0, 10, 7.5),
        (-97, 68, 0, 7.5, 5.5),
        (-94, 46, 0, 1.5, 1.5),
    ),
    extras=(
        strand(
            "mane",
            (
                (34, 154, 0, 2, 2),
                (48, 159, 0, 7.5, 7),
                (62, 168, 0, 10.5, 8.5),
                (78, 181, 0, 11, 7.5),
                (95, 191, 0, 10, 6.5),
                (112, 197, 0, 5, 4),
            ),
            SPINE,
            (0, 0.2, 0.7, 1.3, 2, 2.75),
        ),
        strand("forelock", ((112, 199, 0, 2, 3), (121, 195, 0, 2.5, 4.5), (128, 186, 0, 0.8, 1))),
    ),
    paint=_paint,
    stride_m=1.4,
    period_s=1.2,
)
