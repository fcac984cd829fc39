import os
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from foveal.app.cli import cli

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

ARCHIVES = Path(os.environ.get("FOVEAL_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def pytest_addoption(parser):
    parser.addoption("--update-screenshots", action="store_true", help="Rewrite the references.")


@pytest.fixture(scope="session")
def missing():
    """Call with a reason when something that a test needs is absent: skips, but fails in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def public_data(tmp_path_factory, missing):
    """`public_data("sgaze")` is the folder of that public data set, unpacked once."""
    root = tmp_path_factory.mktemp("public")

    def unpack(name):
        if not (root / name).exists():
            archive = ARCHIVES / f"{name}.tar.xz"
            if not archive.exists():
                missing(f"needs {archive.name}: set FOVEAL_TEST_DATA to its folder")
            with tarfile.open(archive) as tar:
                tar.extractall(root, filter="data")
        return root / name

    return unpack


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps the tests' caches and profiles out of the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOVEAL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def foveal():
    """Runs the command line in this process; `fails=True` expects a message and no traceback."""

    def run(*arguments, fails=False, input=None):
        result = CliRunner().invoke(cli, [*map(str, arguments)], input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
