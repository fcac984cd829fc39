"""Holds pictures to references, allowing for the small differences between rasterisers."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

REFERENCES = Path(__file__).parent / "screenshots"


def psnr_db(a, b):
    error = np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-9))


def assert_screenshot(request, name, image, least_db=32):
    """`image` is (h, w, 3) bytes. `pytest --update-screenshots` rewrites the reference."""
    path = REFERENCES / f"{name}.png"
    if request.config.getoption("--update-screenshots"):
        REFERENCES.mkdir(exist_ok=True)
        Image.fromarray(image).save(path, optimize=True)
    with Image.open(path) as file:
        reference = np.asarray(file.convert("RGB"))
    assert image.shape == reference.shape
    # Averaging 2×2 pixels forgives another GPU's sample pattern and texture filter.
    found_db = psnr_db(*(Image.fromarray(each).reduce(2) for each in (image, reference)))
    if found_db < least_db:
        diff = Path(tempfile.mkdtemp()) / f"{name}.png"
        change = np.abs(image.astype(int) - reference).astype(np.uint8)
        Image.fromarray(np.hstack([reference, image, change])).save(diff)
        raise AssertionError(f"{name} matches at {found_db:.1f} dB; before, now and change: {diff}")
