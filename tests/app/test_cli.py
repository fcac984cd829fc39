import json
import os
import subprocess
import sys

import click
import numpy as np
import pytest
from PIL import Image

from foveal.app.bench._command import run_command
from foveal.app.cli import COMMANDS, cli


def every_command(command=cli, path=()):
    yield path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), (*path, name))


@pytest.mark.parametrize("path", list(every_command()), ids=" ".join)
def test_every_command_has_help_with_an_example(foveal, path):
    assert " ".join(["foveal", *path]) in foveal(*path, "--help").stdout.partition("Example")[2]


def test_help_lists_the_commands_without_importing_them():
    command = [sys.executable, "-X", "importtime", "-m", "foveal", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in COMMANDS)
    assert "numpy" not in result.stderr


def test_render_draws_each_eye_and_moves_the_fovea(foveal, tmp_path):
    def picture(*options):
        path = tmp_path / "new földer" / "frame.png"
        foveal("render", "--scene", "desert", "--size", "200x220", *options, "-o", path)
        with Image.open(path) as image:
            return np.asarray(image).astype(int)

    off = picture("--eye", "both", "--foveation", "off", "--time", 2)
    right = picture("--eye", "right", "--gaze", "-25,-25", "--blend-px", 5, "--time", 2)
    assert off.shape == (220, 400, 3)
    assert (off[:, :200] != off[:, 200:]).any()
    change = np.abs(right - off[:, 200:])
    assert change[136:156, 54:74].mean() < 0.05 < 1 < change[136:156, 126:146].mean()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--scene", "forrest"], "forest"),
        (["--headset", "vibe"], "Did you mean 'vive'"),
        (["--size", "99999x100"], "4096"),
        (["--size", "big"], "1080x1200"),
        (["--gaze", "5"], "10,-5"),
        (["--gaze", "nan,0"], "finite"),
        (["--fovea-deg", "nan"], "1 to 60"),
        (["--periphery-scale", "0"], "0.05 to 1"),
        (["-o", "frame.txt"], ".png"),
    ],
)
def test_bad_view_options_name_the_remedy(foveal, tmp_path, options, says):
    assert says in foveal("render", "-o", tmp_path / "a.png", *options, fails=True).stderr
    assert not list(tmp_path.iterdir())


def test_a_file_that_cannot_be_written_is_named(foveal, tmp_path):
    (tmp_path / "taken").write_text("")
    options = ("--scene", "desert", "--size", "16x16", "-o", tmp_path / "taken" / "a.png")
    assert "taken" in foveal("render", *options, fails=True).stderr


def bench(foveal, part):
    return json.loads(foveal("bench", part, "--quick", "--json").stdout)[part]


def test_the_render_benchmark_says_what_it_ran_on(foveal):
    result = bench(foveal, "render")
    assert "simulated" in result["head_and_gaze"]
    assert set(result["vive"]["scenes"]["forest"]["frame_ms"]) == {"off", "quad-views", "paper"}


def test_a_short_soak_loses_no_sample(foveal):
    result = bench(foveal, "soak")
    assert result["sent"]["gaze"] > 0
    assert set(result["lost"].values()) == {0}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Mesa's driver that draws nothing")
def test_the_main_thread_benchmark_runs_with_everything_on(foveal):
    result = bench(foveal, "python")
    assert 0 < result["median_ms"] <= result["p99_ms"]
    assert "GALLIUM_NOOP" not in os.environ


def test_the_app_stays_under_500_mb_on_a_vive():
    memory_mb = run_command("run", "--display", "headless", "--frames", "5")["peak_memory_mb"]
    assert 100 < memory_mb < 500
