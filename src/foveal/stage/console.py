"""What activities and the operator's panel say to each other."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from foveal.geometry import Array

log = logging.getLogger(__name__)


class Transport(Protocol):
    """The controls of a replay. Positions are seconds from its start."""

    position_s: float
    duration_s: float
    paused: bool

    def seek(self, position_s: float) -> None: ...


@dataclass
class Console:
    """An activity sets `status`, `buttons` and `pictures`; the panel shows them.

    While `locked`, the panel changes no settings. While `blind`, it hides all that would give the
    condition away, and shows `secret`, unless the operator asks. `pictures` are RGB bytes by title.
    `record(folder, participant)` starts a recording, where the activity allows that.
    """

    status: str = ""
    buttons: tuple[str, ...] = ()
    pictures: dict[str, Array] = field(default_factory=dict)
    locked: bool = False
    blind: bool = False
    secret: str = ""
    playback: Transport | None = None
    record: Callable[[Path, str], None] | None = None
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=6))
    _clicked: set[str] = field(default_factory=set)

    def tell(self, notice: str, private: bool = False) -> None:
        """Tell the operator, in the panel and on the terminal, unless `private` and `blind`."""
        if private and self.blind:
            return
        self.notices.append(notice)
        log.info(notice)

    def click(self, button: str) -> None:
        self._clicked.add(button)

    def clicked(self, button: str) -> bool:
        """Whether the operator has clicked `button` since this was last asked."""
        was = button in self._clicked
        self._clicked.discard(button)
        return was
