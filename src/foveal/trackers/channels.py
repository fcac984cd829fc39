"""Turns a stream's rows of numbers into gaze samples."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from foveal.core.errors import FovealError
from foveal.core.gaze import EyeDetail, GazeSample
from foveal.geometry import Fov, Gaze

Units = Literal["deg", "rad", "direction", "picture"]
Row = Sequence[float]
Channel = tuple[int, float]  # an index and a sign

UNKNOWN = Gaze(math.nan, math.nan)
USUAL_LABELS = ("{}", "gaze_{}", "{}_deg")


class ChannelMap:
    """`given` names the channels of x, y, z, valid, pupil and openness.

    Each is a label or a number from 0, with a minus sign to negate it, or two as `LEFT/RIGHT`. An
    eye is valid where its numbers are finite and `valid` is at least `min_valid`. Gaze is the mean
    of the valid eyes. "picture" units run from 0 to 1 across `fov`, rightwards and upwards.
    """

    def __init__(
        self,
        labels: Sequence[str],
        given: Mapping[str, str],
        units: Units,
        min_valid: float,
        fov: Fov,
    ) -> None:
        self._labels = labels
        needed = "xyz" if units == "direction" else "xy"
        if given.get("z") and units != "direction":
            raise FovealError("The lsl tracker's z is only for a direction. Add units=direction.")
        texts = {role: given.get(role) or self._usual(role) for role in needed}
        texts |= {role: text for role, text in given.items() if text}
        roles = {role: self._channels(role, text) for role, text in texts.items()}
        if len({len(roles[role]) for role in needed}) > 1:
            raise FovealError(
                f"Give the lsl tracker both eyes for all of {', '.join(needed)} or none."
            )
        self._binocular = len(roles["x"]) == 2
        self._detailed = max(map(len, roles.values())) == 2 or not {"pupil", "openness"}.isdisjoint(
            roles
        )
        left, right = ({role: pair[side] for role, pair in roles.items()} for side in (0, -1))
        self._left, self._right = (_eye_reader(eye, units, min_valid, fov) for eye in (left, right))
        self._extras = [[eye.get(role) for role in ("pupil", "openness")] for eye in (left, right)]

    def sample(self, row: Row, time_s: float, arrival_s: float) -> GazeSample:
        left = self._left(row)
        if not self._detailed:
            return GazeSample(time_s, arrival_s, left or Gaze(), left is not None)
        right = self._right(row)
        gaze = left or right
        if left and right:
            gaze = Gaze((left[0] + right[0]) / 2, (left[1] + right[1]) / 2)
        details = self._detail(row, 0, left), self._detail(row, 1, right)
        return GazeSample(time_s, arrival_s, gaze or Gaze(), gaze is not None, None, None, *details)

    def _detail(self, row: Row, side: int, gaze: Gaze | None) -> EyeDetail:
        pupil, openness = self._extras[side]
        return EyeDetail(
            gaze if gaze and self._binocular else UNKNOWN,
            row[pupil[0]] * pupil[1] if pupil else math.nan,
            row[openness[0]] * openness[1] if openness else math.nan,
        )

    def _usual(self, role: str) -> str:
        """Only what cannot be mistaken: a stream's first channel is often its confidence."""
        for label in self._labels:
            if label.casefold() in (pattern.format(role) for pattern in USUAL_LABELS):
                return label
        if len(self._labels) == 2 and role != "z":
            return str("xy".index(role))
        raise self._unclear(f"Tell the lsl tracker which channel is {role}, as in lsl:x=0,y=1.")

    def _channels(self, role: str, text: str) -> list[Channel]:
        names = {str(index): index for index in range(len(self._labels))}
        names |= {label.casefold(): index for index, label in enumerate(self._labels) if label}
        channels = []
        for part in [text] if text.casefold().removeprefix("-") in names else text.split("/", 1):
            name = part.strip().casefold()
            if name.removeprefix("-") not in names:
                raise self._unclear(f"The stream has no channel '{part}' for {role}.")
            channels.append((names[name.removeprefix("-")], -1.0 if name[0] == "-" else 1.0))
        return channels

    def _unclear(self, problem: str) -> FovealError:
        listed = ", ".join(f"{index} {label}".strip() for index, label in enumerate(self._labels))
        return FovealError(f"{problem} Choose by number or label from: {listed}.")


def _eye_reader(
    channels: Mapping[str, Channel], units: Units, min_valid: float, fov: Fov
) -> Callable[[Row], Gaze | None]:
    (ix, sx), (iy, sy) = channels["x"], channels["y"]
    iz = channels.get("z", channels["x"])[0]
    iv, sv = channels.get("valid", channels["x"])
    least = min_valid if "valid" in channels else -math.inf
    if units == "rad":
        sx, sy = math.degrees(sx), math.degrees(sy)

    def read(row: Row) -> Gaze | None:
        x, y, z = row[ix] * sx, row[iy] * sy, row[iz]
        if not (row[iv] * sv >= least and math.isfinite(x + y + z)):
            return None
        if units == "direction":  # eyes look forwards, whichever way the sender's z points
            return Gaze.towards((x, y, -abs(z))) if z else None
        if units == "picture":
            across, up = x + (sx < 0), y + (sy < 0)
            x, y = fov.left + across * (fov.right - fov.left), fov.down + up * (fov.up - fov.down)
            return Gaze.towards((x, y, -1.0))
        return Gaze(x, y)

    return read
