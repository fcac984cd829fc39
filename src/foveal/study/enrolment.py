"""Who may begin or resume a study in a results folder, and with which schedule."""

import itertools
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version

from foveal.core.errors import FovealError
from foveal.study.design import Design, differences
from foveal.study.progress import Enrolment, Progress, Setup
from foveal.study.schedule import schedule
from foveal.study.store import Store, person_key

log = logging.getLogger(__name__)


def earlier_progress(store: Store, design: Design, participant: str) -> Progress | None:
    """The sitting to resume, if any. Raises `FovealError` where the participant may not run."""
    everyone = store.everyone()
    key = person_key(participant)
    own = next((p for p in everyone if person_key(p.enrolment.participant) == key), None)
    who = f"{participant} in {store.folder}"
    if own and own.finished:
        raise FovealError(
            f"{who} has already finished the study '{own.design.name}'. "
            "Use a new ID, or another --out folder for another study."
        )
    if own and own.excluded:
        raise FovealError(
            f"{who} is excluded ({own.excluded}). Use a new ID, or `foveal study exclude --undo`."
        )
    earlier = own or next((p for p in everyone if p.design.name == design.name), None)
    if earlier and (changed := differences(earlier.design.model_dump(), design.model_dump())):
        raise FovealError(
            f"The study file has changed since {earlier.enrolment.participant} began in "
            f"{store.folder}, at {', '.join(changed)}. Change it back, or use a new --out folder."
        )
    return own


def check_same_setup(progress: Progress, setup: Setup) -> None:
    """Refuse to resume with another stimulus."""
    before, now = asdict(progress.enrolment.setup), asdict(setup)
    if changed := differences(before, now):
        places = [f"{k} (it was {before[k]})" if k in before else k for k in changed]
        raise FovealError(
            f"{progress.enrolment.participant} began with another {', '.join(places)}. "
            "Resume with the same options and weights, or use a new ID."
        )


def enrol(
    store: Store, design: Design, setup: Setup, participant: str, fields: Mapping[str, str]
) -> Progress:
    """Store a new participant with the next free place in the counterbalancing."""

    def make(everyone: list[Progress]) -> list[Progress]:
        same_study = [person for person in everyone if person.design == design]
        peers = [person for person in same_study if person.enrolment.setup == setup]
        if same_study and not peers:
            changed = differences(asdict(same_study[-1].enrolment.setup), asdict(setup))
            log.warning(
                "This run differs from the earlier ones in %s, so reports will keep it apart.",
                ", ".join(changed),
            )
        number = _free_number(peers, participant, len(design.scenes))
        now = datetime.now(UTC).isoformat(timespec="seconds")
        trials = schedule(design, number)
        own = Enrolment(participant, number, now, dict(fields), version("foveal"), setup, trials)
        return [Progress(design, own)]

    return store.enrol(make)[0]


def _free_number(peers: list[Progress], participant: str, block: int) -> int:
    """The lowest that is free, so a newcomer takes the place of one who withdrew or was excluded.

    A folder's first participant gets the number in their ID, so a second lab can go on from P16.
    """
    if not peers:
        digits = re.search(r"\d{1,9}$", participant)
        return max(1, int(digits[0])) if digits else 1
    lowest = min(peer.enrolment.number for peer in peers)
    taken = {peer.enrolment.number for peer in peers if not peer.excluded}
    return next(n for n in itertools.count(lowest - (lowest - 1) % block) if n not in taken)
