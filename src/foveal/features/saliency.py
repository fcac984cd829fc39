"""Where a picture draws the eye, from the bundled network."""

import math
import warnings
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from foveal.core.errors import FovealError
from foveal.core.observation import Saliency
from foveal.features.runtime import open_network
from foveal.geometry import Array

WEIGHTS = Path(__file__).with_name("saliency.onnx")
IMAGE_PX = 192
TRAINED_PIXELS = 256 * 192


def read_picture(path: Path) -> Image.Image:
    """An image file as a viewer shows it: upright, 8-bit RGB, and over white where transparent."""
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(path) as file,
        ):
            image = ImageOps.exif_transpose(file)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise FovealError(f"{path} is over the limit of 89 megapixels. Reduce it.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise FovealError(f"Cannot read {path} ({error}). Save it as PNG or JPEG.") from None
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys at 255
        grey = np.asarray(image, np.float32)
        image = Image.fromarray((grey * (255 / max(grey.max(), 1))).clip(0).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


class SaliencyModel:
    """Gives maps that are proportional to the chance of a fixation."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._session = open_network(weights)

    def map(self, rgb: Array) -> Array:
        """The map (h / 8, w / 8), with a peak of 1, of sRGB bytes (h, w, 3)."""
        (maps,) = self._session.run(None, {"rgb": rgb[None]})
        return np.asarray(maps[0])

    def picture(self, image: Image.Image) -> Image.Image:
        """The map of an RGB image of any size, as a grey image of that size."""
        aspect = min(max(image.width / image.height, 1 / 8), 8)
        width, height = (
            32 * round(math.sqrt(TRAINED_PIXELS * a) / 32) for a in (aspect, 1 / aspect)
        )
        small = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)
        grey = Image.fromarray(np.round(self.map(np.asarray(small)) * 255).astype(np.uint8))
        return grey.resize(image.size, Image.Resampling.BICUBIC)


class SaliencyWorker:
    """Turns pictures of the central ±35° into 24×24 maps, on a thread of its own.

    With `in_step`, for headless runs, each map is made at once, so that a run repeats exactly.
    """

    def __init__(self, in_step: bool) -> None:
        self._in_step = in_step
        self._model = SaliencyModel()
        self._thread = ThreadPoolExecutor(1, "saliency")
        self._pending: deque[tuple[float, Future[Array]]] = deque()

    def submit(self, rgb: Array, capture_s: float) -> None:
        """Take a picture, (IMAGE_PX, IMAGE_PX, 3) sRGB bytes with the top row first.

        It is dropped if the one before is still being worked on.
        """
        if self._pending and not self._pending[-1][1].done():
            return
        work = self._thread.submit(self._model.map, rgb.copy())
        self._pending.append((capture_s, work))
        if self._in_step:
            work.result()

    def poll(self, now_s: float) -> list[Saliency]:
        """The maps finished since the last call. Never waits."""
        maps = []
        while self._pending and self._pending[0][1].done():
            capture_s, work = self._pending.popleft()
            maps.append(Saliency(capture_s, now_s, work.result()))
        return maps

    def close(self) -> None:
        self._thread.shutdown()
