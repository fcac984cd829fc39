"""Downloads the DGaze authors' checkpoints (github.com/CraneHzm/DGaze, MIT licence)."""

import hashlib
import http.client
import urllib.request
from typing import NamedTuple

from foveal.core.errors import FovealError

AUTHORS_URL = (
    "https://raw.githubusercontent.com/CraneHzm/DGaze/"
    "fbbe23149d50789ab0fc252fd090471bb882145d/DGaze/checkpoint"
)
FILE_NAME = "checkpoint_epoch_030.tar"
MAX_BYTES = 100 * 2**20  # GitHub stores nothing larger


class Published(NamedTuple):
    horizon_ms: float
    git_sha1: str


CHECKPOINTS = {
    "DGaze": Published(0, "b6d668ca77479b749f801fc6778b91545e8cc44f"),
    "DGaze_100": Published(100, "ab804cec4551b71d0bab892719abdd779e614427"),
    "DGaze_HeadObject": Published(0, "008f0735cf351b18e451e1d495d8e3c43c42046b"),
    "DGaze_100_GazeHeadObject": Published(100, "0f5a685a19577bb60e7dee568f251963c2759cf5"),
}


def git_sha1(content: bytes) -> str:
    """The name that git gives a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def download(name: str, base_url: str = AUTHORS_URL) -> bytes:
    """A checkpoint's content, once its hash has been checked."""
    url = f"{base_url.rstrip('/')}/{name}/{FILE_NAME}"
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content: bytes = response.read(MAX_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise FovealError(
            f"Cannot download {url}: {error}. Check the connection, or copy the file here and "
            "run: foveal models import FILE"
        ) from None
    if git_sha1(content) != CHECKPOINTS[name].git_sha1:
        raise FovealError(
            f"{url} does not have the hash of the authors' file, so it was not used. "
            "Try again, or try another address with --from."
        )
    return content
