"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class FovealError(Exception):
    """A failure whose message names the cause, the place and the remedy.

    The command line prints it without a traceback.
    """


def unknown(kind: str, name: str, known: Iterable[str]) -> FovealError:
    """The error for a name that is not among the known ones, with the closest as a hint."""
    names = list(known)
    close = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    return FovealError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}.")
