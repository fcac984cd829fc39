"""Reads labelled images: Columbia Gaze, MPIIGaze, and the crops kept from calibrations."""

import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import scipy.io
from tqdm import tqdm

from foveal.core.errors import FovealError
from foveal.geometry import Array
from foveal.trackers.webcam.camera import limited
from foveal.trackers.webcam.examples import KEPT_SUFFIX, Examples, Row
from foveal.trackers.webcam.face_models import face_models
from foveal.trackers.webcam.faces import FaceFinder, NoFaceError, locate
from foveal.trackers.webcam.views import (
    EYE_SIZE,
    axes_towards,
    face_views,
    facing_deg,
    facing_direction,
)

log = logging.getLogger(__name__)

COLUMBIA = re.compile(
    r"(?P<photograph>(?P<person>\d+)_2m_(?P<head>-?\d+)P_(?P<y>-?\d+)V_(?P<x>-?\d+)H)"
    r"(?:_(?P<side>[LR]))?\.(?:jpe?g|png)",
    re.IGNORECASE,
)
COLUMBIA_DISTANCE_MM = 2000.0
PATCH_SCALE = 1.5  # the eyes of both sets' patches are about 43 px from corner to corner


def read_examples(folder: Path, multi: bool, models: Path | None = None) -> Examples:
    """All that is in the folder and below, as a single-eye or a multi-region network takes it."""
    paths = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    columbia = [(path, name) for path in paths if (name := COLUMBIA.fullmatch(path.name))]
    patches = [(path, name) for path, name in columbia if name["side"]]
    photographs = [(path, name) for path, name in columbia if not name["side"]]
    days = [path for path in paths if path.match("p[0-9][0-9]/day[0-9][0-9].mat")]
    if multi and (patches or days):
        raise FovealError(
            f"{folder} holds eyes without faces, and a multi-region network needs both. "
            "Use a single-eye network, or a folder of whole photographs."
        )
    rows = [_columbia_patch(path, name) for path, name in patches]
    if photographs:
        rows += _columbia_photographs(photographs, multi, FaceFinder(face_models(models)))
    for path in days:
        rows += _mpiigaze_day(path)
    for path in paths:
        if path.name.endswith(KEPT_SUFFIX):
            rows += _kept(path, multi)
    if not rows:
        raise FovealError(
            f"{folder} holds no usable labelled images. Give Columbia Gaze's photographs or eye "
            "patches (0001_2m_0P_10V_-5H.jpg, ..._L.jpg), MPIIGaze with its Data/Normalized "
            "folder, or the crops that --tracker webcam:keep=DIR stores."
        )
    return Examples.of(rows)


def _picture(path: Path, mode: int) -> Array:
    content = np.fromfile(path, np.uint8)  # OpenCV cannot open every Windows path
    picture = cv2.imdecode(content, mode) if content.size else None
    if picture is None:
        raise FovealError(f"Cannot read {path} as an image. Replace it or remove it.")
    return picture


def _patch(grey: Array, head_deg: Array, gaze_deg: Array, right: bool) -> tuple[Array, ...]:
    """A ready-made eye patch as a single-eye view and its label; `right` is the picture's."""
    flip = np.array([-1 if right else 1, 1])
    scale = np.diag(flip * PATCH_SCALE)
    move = (np.array(EYE_SIZE) - 1) / 2 - scale @ (np.array(grey.shape[::-1]) - 1) / 2
    warp = np.column_stack([scale, move])
    eye = cv2.warpAffine(grey, warp, EYE_SIZE, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return cv2.equalizeHist(eye)[None], (head_deg * flip).astype(np.float32), gaze_deg * flip


def _columbia_labels(name: re.Match[str]) -> tuple[str, str, Array]:
    gaze_deg = np.array([name["x"], name["y"]], float)
    return f"columbia/{name['person']}", f"columbia/{name['photograph']}", gaze_deg


def _columbia_patch(path: Path, name: re.Match[str]) -> Row:
    person, photograph, gaze_deg = _columbia_labels(name)
    grey = cv2.resize(_picture(path, cv2.IMREAD_GRAYSCALE), (64, 64), interpolation=cv2.INTER_AREA)
    side, head_deg = name["side"].upper(), np.array([name["head"], 0], float)
    return Row(
        person, photograph, f"{photograph}_{side}", *_patch(grey, head_deg, gaze_deg, side == "R")
    )


def _columbia_photographs(
    files: Sequence[tuple[Path, re.Match[str]]], multi: bool, finder: FaceFinder
) -> Iterator[Row]:
    for path, name in tqdm(files, "Finding faces", unit="image", disable=None):
        person, photograph, gaze_deg = _columbia_labels(name)
        bgr = limited(_picture(path, cv2.IMREAD_COLOR))
        try:
            face = locate(finder.landmarks(bgr), bgr.shape, COLUMBIA_DISTANCE_MM)
        except NoFaceError as absence:
            log.warning("Left out %s: %s", path, absence)
            continue
        views = face_views(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), face, multi)
        for view, side in zip(views, [""] if multi else ["_L", "_R"], strict=True):
            # The labels are measured from the line to the camera, and level with the room.
            level = axes_towards(view.origin_mm, np.array([1.0, 0.0, 0.0]))
            label = view.angles_deg(level.T @ facing_direction(gaze_deg))
            yield Row(person, photograph, photograph + side, view.eyes, view.context, label)


def _mpiigaze_day(path: Path) -> Iterator[Row]:
    """The day's eyes that the Evaluation Subset lists, or all where there is no such folder."""
    person, day = path.parent.name, path.stem
    root = path.resolve().parent.parent.parent.parent
    subset = root / "Evaluation Subset" / "sample list for eye image" / f"{person}.txt"
    listed = None
    if subset.is_file():
        lines = subset.read_text(encoding="utf-8-sig").splitlines()
        listed = {tuple(line.split()) for line in lines}
    try:
        content = scipy.io.loadmat(path, simplify_cells=True)
        files = np.atleast_1d(content["filenames"])
        sides = {
            side: list(
                zip(
                    files,
                    eye["image"].reshape(-1, 36, 60).astype(np.uint8),
                    eye["pose"].reshape(-1, 3),
                    eye["gaze"].reshape(-1, 3),
                    strict=True,
                )
            )
            for side, eye in content["data"].items()
        }
    except (scipy.io.matlab.MatReadError, KeyError, ValueError, IndexError, OSError) as error:
        raise FovealError(f"{path} is not an MPIIGaze day ({error}). Unpack it again.") from None
    for side, samples in sides.items():
        for file, grey, pose, gaze in samples:
            if listed is None or (f"{day}/{file}", side) in listed:
                photograph = f"mpiigaze/{person}/{day}/{file}"
                head_deg = facing_deg(-cv2.Rodrigues(pose)[0][:, 2])
                # Its sides are the person's own, and so the opposite of the picture's.
                view = _patch(grey, head_deg, facing_deg(gaze), side == "left")
                yield Row(f"mpiigaze/{person}", photograph, f"{photograph} {side}", *view)


def _kept(path: Path, multi: bool) -> list[Row]:
    try:
        examples = Examples.read(path)
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise FovealError(f"{path} is damaged ({error}). Remove it.") from None
    if examples.multi != multi:
        region = "multi-region" if examples.multi else "single-eye"
        raise FovealError(f"{path} holds crops for a {region} network. Use one, or move the file.")
    return examples.rows()
