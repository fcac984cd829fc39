"""Where Foveal keeps things for a user. `FOVEAL_HOME` moves all of it to one folder."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """For what can be made again, such as generated scenes. It may not exist yet."""
    home = os.environ.get("FOVEAL_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("foveal", False)


def data_folder() -> Path:
    """For what must last, such as calibration profiles and weights. It may not exist yet."""
    home = os.environ.get("FOVEAL_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path("foveal", False)
