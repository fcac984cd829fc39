"""A black-and-tan shepherd dog, 0.62 m at the withers."""

from foveal.scenes.animals.anatomy import Anatomy
from foveal.scenes.animals.coat import Coat
from foveal.scenes.worlds.paint import ramp


def _paint(coat: Coat) -> None:
    coat.paint("#9f6d3a")
    coat.paint("#bf9b6b", 0.7 * ramp(coat.up, 36, 12) + 0.3 * ramp(coat.mottle(4), -1, 1))
    coat.paint("#cdb78f", ramp(coat.top, -0.55, -0.95), on="trunk")
    shag = 0.05 * coat.mottle(1.5)
    coat.paint("#241d1a", ramp(coat.patch((-7, 59), (30, 17), 0.7) + shag, 0.15, 0.85))
    coat.paint("#4a3423", 0.7 * ramp(coat.top + shag, 0.3, 1) * ramp(coat.along, 11, 9), on="trunk")
    coat.paint("#241d1a", ramp(coat.along + 1.8 * coat.faces_up + shag, 2.2, 4), on="tail")
    coat.paint("#2b211c", ramp(coat.along + 0.2 * coat.top, 11.4, 12.4), on="trunk")
    coat.paint("#3a2a1e", 0.85 * coat.patch((51.5, 75.5, 3.6), (4, 3, 3), 0.8))
    coat.paint("#0b0a0a", coat.patch((63.5, 70.3), 2, 0.2))
    coat.paint(
        "#0b0a0a", ramp(coat.along, 11.6, 12) * ramp(abs(coat.top + 0.4), 0.16, 0.04), on="trunk"
    )
    coat.paint("#33261e", on="ear")
    coat.paint("#94725a", ramp(coat.faces_forward, 0.65, 0.92), on="ear")
    collar = ramp(abs(coat.along - 8.3), 0.24, 0.18)
    coat.paint("#8c1f1a", collar, on="trunk")
    coat.eye((51.6, 74.6, 3.6), 0.9, iris="#4d2a10")


DOG = Anatomy(
    trunk=(
        (-34, 53, -35.5, 45, 4),
        (-30, 57.5, -31, 40, 7.8),
        (-21, 60, -21, 40, 9),
        (-11, 60, -11, 39, 8.8),
        (2, 60, 2, 32, 11),
        (14, 62, 17, 30, 10.8),
        (21, 63.5, 30, 35, 9.8),
        (25.5, 66.5, 36, 45, 8.8),
        (30, 71, 39.5, 54.5, 7.6),
        (35, 76, 42, 61.5, 6.8),
        (42, 80, 44.5, 64, 7.1),
        (50.5, 78.5, 49, 64.5, 6.2),
        (54.5, 74, 53.5, 65, 3.6),
        (61.5, 72, 60, 65.3, 2.7),
        (63.7, 71.3, 62.5, 67, 1.9),
    ),
    fore=(
        (58, 22, 15, 1.5, 4),
        (46, 30, 12, 4.2, 7),
        (33, 24.5, 13.5, 3.5, 7),
        (25, 22.8, 15.8, 2.6, 6.6),
        (14, 21.6, 17, 2, 6.2),
        (11, 21.9, 16.6, 2.2, 6.2),
        (8.5, 21.9, 17.6, 1.9, 6.2),
        (5.5, 22.6, 18.3, 1.9, 6.2),
        (3.8, 24.2, 18.3, 2.3, 6.2),
        (2, 26.2, 18.5, 2.9, 6.2),
        (0, 26.5, 19, 2.8, 6.2),
    ),
    hind=(
        (57, -20, -28, 1.5, 4),
        (48, -15, -35.5, 4.8, 6.2),
        (34, -16, -32.5, 4.2, 7.2),
        (26, -23, -33.5, 2.8, 7.2),
        (19.5, -31, -37, 1.8, 7),
        (16, -33.5, -39.5, 2, 7),
        (12.5, -34.3, -38.6, 1.7, 7),
        (5.5, -33.8, -37.8, 1.8, 7),
        (3.8, -32.2, -37.8, 2.2, 7),
        (2, -30.2, -37.6, 2.7, 7),
        (0, -30, -37.2, 2.6, 7),
    ),
    ear=((43, 75.5, 4, 2.4, 3.2), (43, 81.5, 5.6, 1.7, 3.4), (44, 88, 6.8, 0.4, 0.5)),
    tail=(
        (-31, 55, 0, 2, 2),
        (-39, 52, 0, 2.8, 2.4),
        (-46, 45, 0, 4, 3),
        (-53, 39, 0, 4.2, 3),
        (-61, 37, 0, 3, 2.2),
        (-68, 40, 0, 0.6, 0.5),
    ),
    extras=(),
    paint=_paint,
    stride_m=0.62,
    period_s=0.75,
    wag=(11.0, 2),
)
