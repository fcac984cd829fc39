"""Keeps people's gaze apart from a mouse's and from simulated gaze."""

from collections.abc import Iterable, Iterator

from foveal.core.errors import FovealError
from foveal.core.recording import Recording


def one_source(recordings: Iterable[Recording]) -> Iterator[Recording]:
    """The recordings, until one has gaze of another source than those before: that is an error."""
    first: Recording | None = None
    for recording in recordings:
        if recording.gaze.valid.any():
            first = first or recording
            if recording.source != first.source:
                raise FovealError(
                    f"{first.name} holds {first.source} gaze and {recording.name} holds "
                    f"{recording.source} gaze, and those are never pooled. Give recordings of one "
                    "source at a time; foveal inspect shows each one's."
                )
        yield recording
