"""What activities and the operator's panel say to each other."""

import logging
from collections import deque
from dataclasses import dataclass, field

from foveal.geometry import Array

log = logging.getLogger(__name__)


@dataclass
class Console:
    """An activity sets `status`, `buttons` and `pictures`; the panel shows them.

    While `locked`, the panel changes no settings. While `blind`, it hides all that would give the
    condition away, and shows `secret`, unless the operator asks. `pictures` are RGB bytes by title.
    """

    status: str = ""
    buttons: tuple[str, ...] = ()
    pictures: dict[str, Array] = field(default_factory=dict)
    locked: bool = False
    blind: bool = False
    secret: str = ""
    notices: deque[str] = field(default_factory=lambda: deque(maxlen=6))
    _clicked: set[str] = field(default_factory=set)

    def tell(self, notice: str) -> None:
        """Tell the operator, in the panel and on the terminal."""
        self.notices.append(notice)
        log.info(notice)

    def click(self, button: str) -> None:
        self._clicked.add(button)

    def clicked(self, button: str) -> bool:
        """Whether the operator has clicked `button` since this was last asked."""
        was = button in self._clicked
        self._clicked.discard(button)
        return was
