import json
import threading

import numpy as np
import pytest
from PIL import Image, ImageDraw

from foveal.features.saliency import IMAGE_PX, SaliencyModel, SaliencyWorker


def spot(size, x=0.75, y=0.25):
    """A red disc on white, at shares of the width and height."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).circle((x * size[0], y * size[1]), min(size) / 14, "red")
    return image


def peak(saliency):
    saliency = np.asarray(saliency)
    row, column = np.unravel_index(saliency.argmax(), saliency.shape)
    return (column + 0.5) / saliency.shape[1], (row + 0.5) / saliency.shape[0]


def test_in_step_a_map_is_ready_at_once_and_peaks_on_the_object():
    worker = SaliencyWorker(in_step=True)
    worker.submit(np.asarray(spot((IMAGE_PX, IMAGE_PX)))[::-1], 1.0)
    (saliency,) = worker.poll(1.01)
    worker.close()
    assert (saliency.time_s, saliency.arrival_s, saliency.map.shape) == (1.0, 1.01, (24, 24))
    assert saliency.map.min() >= 0 and saliency.map.max() == pytest.approx(1)
    assert peak(saliency.map) == pytest.approx((0.75, 0.75), abs=0.05)
    assert worker.poll(1.02) == []


def test_a_busy_worker_neither_blocks_nor_queues_and_keeps_its_own_copy(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(SaliencyModel, "map", lambda _, rgb: release.wait(60) and rgb.max())
    worker, rgb = SaliencyWorker(in_step=False), np.zeros((IMAGE_PX, IMAGE_PX, 3), np.uint8)
    for capture_s in (0.0, 0.25, 0.5):
        worker.submit(rgb, capture_s)
        rgb += 1
        assert worker.poll(capture_s) == []
    release.set()
    worker.close()
    assert [(s.time_s, s.map) for s in worker.poll(0.6)] == [(0.0, 0)]


def test_the_command_reads_images_as_a_viewer_shows_them(foveal, tmp_path):
    image = spot((301, 200))
    image.save(tmp_path / "plain é.bmp")
    image.convert("CMYK").save(tmp_path / "print.jpg")
    image.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257).save(tmp_path / "deep.png")
    clear = Image.new("RGBA", image.size, "red")
    clear.putalpha(image.getchannel("G").point(lambda green: 255 - green))
    clear.save(tmp_path / "clear.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=exif)
    images = list(tmp_path.iterdir())
    foveal("saliency", *images, "-o", tmp_path / "maps")
    for path in images:
        with Image.open(tmp_path / "maps" / f"{path.stem}.png") as saliency:
            assert (saliency.mode, saliency.size) == ("L", image.size)
            assert peak(saliency) == pytest.approx((0.75, 0.25), abs=0.05), path.name


@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (4000, 10)])
def test_any_shape_keeps_its_size(size):
    assert SaliencyModel().picture(spot(size)).size == size


def test_the_command_overwrites_nothing_unasked(foveal, tmp_path):
    png, jpg, maps = tmp_path / "a.png", tmp_path / "A.jpg", tmp_path / "maps"
    for path in (png, jpg):
        spot((64, 48)).save(path)
    assert "Rename one" in foveal("saliency", png, jpg, "-o", maps, fails=True).output
    result = foveal("saliency", png, "-o", tmp_path, "--overwrite", fails=True)
    assert "would replace the image" in result.output
    foveal("saliency", png, "-o", maps)
    assert "--overwrite" in foveal("saliency", png, "-o", maps, fails=True).output
    foveal("saliency", png, "-o", maps, "--overwrite")


def test_bad_images_are_named_and_the_rest_are_done(foveal, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    spot((64, 48)).save(tmp_path / "sound.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "sound.png").read_bytes()[:90])
    result = foveal("saliency", *sorted(tmp_path.iterdir()), "-o", tmp_path / "maps", fails=True)
    assert all(text in result.output for text in ("notes.png", "cut.png", "89 megapixels"))
    assert [path.name for path in (tmp_path / "maps").iterdir()] == ["sound.png"]


def test_the_benchmark_runs(foveal):
    figures = json.loads(foveal("bench", "saliency", "--quick", "--json").stdout)["saliency"]
    assert 0 < figures["live_map_ms"] < np.inf
