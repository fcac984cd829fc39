"""One participant's sitting, from calibration to thanks, as an activity."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from foveal.core.prompt import Prompt
from foveal.core.tick import Activity
from foveal.study.apparatus import Apparatus
from foveal.study.design import Design
from foveal.study.observer import simulated_choice
from foveal.study.progress import Attempt, Progress, RatingAnswer
from foveal.study.schedule import Trial
from foveal.study.screens import Repeated, Screens, Stopped
from foveal.study.store import Store
from foveal.study.tally import Tally, past_limits

WARM_FRAMES = 3
THANKS_S = 5.0


class Runner:
    """`design` is the one to run, with the command line's changes."""

    def __init__(
        self, apparatus: Apparatus, design: Design, store: Store, progress: Progress
    ) -> None:
        self._apparatus, self._design = apparatus, design
        self._store, self._progress = store, progress
        self._stage, self._console = apparatus.stage, apparatus.stage.console
        self._simulated = progress.enrolment.setup.simulated
        self._screens = Screens(self._stage, design.text, self._simulated, apparatus.calibrate)
        self._disk = ThreadPoolExecutor(1, "answers")

    def run(self) -> Activity[None]:
        """Go on from where the participant stands. However it ends, every answer is stored."""
        screens, text = self._screens, self._design.text
        self._console.locked = self._console.blind = True
        self._stage.interactive = self._design.teleport
        screens.offer()
        screens.show(text.wait)
        with self._disk:
            try:
                yield from screens.wait_for_headset()
                yield from self._warm_up()
                self._status("Calibration")
                yield from self._apparatus.prepare_eyes(resumed=bool(self._progress.attempts))
                self._status("Instructions")
                for page in text.instructions:
                    yield from screens.proceed(page)
                yield from screens.proceed(*[text.moving] * self._design.teleport, text.stopping)
                yield from self._trials()
                yield from self._rate("after")
            except Stopped as stop:
                self._stage.mark("stopped", by=str(stop))
                self._console.tell(f"The study was stopped by {stop}.")
            else:
                yield from self._commit(self._store.finish)
            self._console.buttons = ()
            self._status("The end")
            yield from screens.linger(text.thanks, THANKS_S)

    def _warm_up(self) -> Activity[None]:
        """Draw each condition unseen, so that none is the first to load a network or a shader."""
        for index in self._progress.queue()[:1]:
            self._apparatus.enter(self._progress.enrolment.trials[index])
            for name in self._design.conditions:
                self._apparatus.use(name)
                yield from self._screens.frame()

    def _trials(self) -> Activity[None]:
        progress = self._progress
        if not progress.attempts:
            yield from self._rate("before")
        while queue := progress.queue():
            try:
                yield from self._between(progress.enrolment.trials[queue[0]])
            except Repeated:
                serial = max(i for i, done in enumerate(progress.attempts) if not done.discarded)
                last = replace(progress.attempts[serial], discarded=True)
                yield from self._commit(self._store.revise, serial, last)
                continue
            yield from self._trial(queue[0])

    def _between(self, trial: Trial) -> Activity[None]:
        """Ratings, a break, and the screen that announces the trial while its scene loads."""
        screens, text, every = self._screens, self._design.text, self._design.break_every
        done, total = self._progress.counts()
        can_repeat = any(not attempt.discarded for attempt in self._progress.attempts)
        screens.offer("Repeat last trial" if can_repeat else "")
        if done:
            yield from self._rate("between")
            if every and done % every == 0:
                self._status("Break")
                yield from screens.proceed(text.rest)
        titles = {"familiarise": text.familiarise, "practice": text.practice}
        ready = text.ready.replace("{trial}", str(done + 1)).replace("{trials}", str(total))
        self._status(f"{self._title(trial)}: waiting for the participant")
        screens.show(titles.get(trial.kind, ready), text.proceed)
        yield from screens.frame()
        self._apparatus.enter(trial)
        yield from screens.proceed(titles.get(trial.kind, ready))

    def _trial(self, index: int) -> Activity[None]:
        trial, apparatus = self._progress.enrolment.trials[index], self._apparatus
        level = self._progress.level(trial)
        attempt = Attempt(index, apparatus.scenes[trial.scene].digest, level=level)
        title = self._title(trial)
        self._console.secret = " then ".join(trial.shown) + (f" at {level:.3g}" if level else "")
        self._screens.offer("Restart this trial")
        try:
            if trial.kind == "familiarise":
                yield from self._interval(trial, None, None, self._design.text.wait)
            elif trial.kind == "explore":
                attempt = yield from self._explore(trial, attempt)
            else:
                attempt = yield from self._compare(trial, attempt)
        except Repeated:
            attempt = replace(attempt, discarded=True)
        if trial.tested and not attempt.discarded:
            marked = attempt.marked or past_limits(attempt.intervals, self._design.limits)
            attempt = replace(attempt, marked=marked)
        yield from self._commit(self._store.add, attempt)
        if trial.tested and not attempt.discarded:
            details = {"chosen": attempt.chosen, "marked": attempt.marked}
            self._stage.mark("trial-completed", trial=index + 1, kind=trial.kind, **details)
        if trial.kind == "explore":
            self._stage.stop_recording()
        outcome = "is shown again" if attempt.discarded else "is saved"
        if attempt.marked:
            again = index in self._progress.queue()
            outcome += f" but marked ({attempt.marked})" + ", and is queued again" * again
        self._console.tell(f"{title} {outcome}.")
        self._screens.offer()

    def _explore(self, trial: Trial, attempt: Attempt) -> Activity[Attempt]:
        apparatus = self._apparatus
        self._stage.stop_recording()
        self._status(f"{self._title(trial)}: checking the tracker")
        before_deg = yield from apparatus.calibrate()
        tally = yield from self._interval(trial, trial.shown[0], None, self._design.text.wait)
        self._status(f"{self._title(trial)}: checking the tracker")
        after = yield from apparatus.validate()
        faults = {
            "the session was not saved": self._stage.recorder and self._stage.recorder.failure,
            "failed validation": after and not after.passed,
        }
        return replace(
            attempt,
            intervals=(tally.interval(),),
            accuracy_deg=(before_deg, after.accuracy_deg if after else None),
            marked=next((fault for fault, found in faults.items() if found), ""),
        )

    def _compare(self, trial: Trial, attempt: Attempt) -> Activity[Attempt]:
        text, tallies = self._design.text, []
        for name, label in zip(trial.shown, (text.first, text.second), strict=True):
            tallies.append((yield from self._interval(trial, name, attempt.level, label)))
        self._status(f"{self._title(trial)}: the question")
        seed = f"{trial.seed}/{len(self._progress.attempts)}"
        guess = simulated_choice([tally.blur_deg for tally in tallies], seed)
        chosen, response_s = yield from self._screens.choose(text.question, simulated=guess)
        intervals = tuple(tally.interval() for tally in tallies)
        return replace(attempt, intervals=intervals, chosen=chosen, response_s=response_s)

    def _interval(
        self, trial: Trial, name: str | None, level: float | None, label: str
    ) -> Activity[Tally]:
        """The neutral screen, and then the scene. Without a `name`, it is familiarisation."""
        stage, screens, apparatus = self._stage, self._screens, self._apparatus
        self._status(f"{self._title(trial)}: {' '.join(label.split())}".removesuffix(": +"))
        screens.show(label)
        # The screen's time runs from before the loading, so loading cannot give the condition away.
        lift_s = (yield from screens.frame()).frame.time_s + self._design.gap_s
        apparatus.enter(trial)
        apparatus.use(name, level)
        session = apparatus.record() if name else ""
        gc.collect()
        for _ in range(WARM_FRAMES):
            tick = yield from screens.frame()
        while tick.frame.time_s < lift_s:
            tick = yield from screens.frame()
        apparatus.recentre()
        stage.prompt, stage.playing = Prompt(), True
        stage.mark("interval", kind=trial.kind, condition=name, level=level)
        tally, pauses = Tally(session, apparatus.tracked, tick), screens.pauses
        seconds = self._design.interval_s if name else self._design.familiarise_s
        while stage.world_time_s < seconds - 1e-9:
            tally.add((yield from screens.frame()), apparatus.true_gaze())
        tally.pauses = screens.pauses - pauses
        screens.show(self._design.text.wait)
        return tally

    def _rate(self, when: str) -> Activity[None]:
        done, _ = self._progress.counts()
        for name, rating in self._design.ratings.items():
            asked = any(
                (r.name, r.when) == (name, when) and (when != "between" or r.after_trials == done)
                for r in self._progress.ratings
            )
            if asked or when not in rating.when or (when == "between" and done % rating.every):
                continue
            self._status(f"Rating: {name}")
            values = range(rating.low, rating.high + 1)
            at, response_s = yield from self._screens.choose(rating.question, values)
            answer = RatingAnswer(name, when, done, values[at], response_s)
            yield from self._commit(self._store.add, answer)
            self._console.tell(f"{name}: {answer.value}")

    def _commit(self, write: Callable[..., None], *values: Any) -> Activity[None]:
        """Keep the screen up, and frames coming, until the change is on the disk."""
        writing = self._disk.submit(write, self._progress, *values)
        while self._stage.clock.paced and not writing.done():
            yield
        writing.result()

    def _title(self, trial: Trial) -> str:
        done, total = self._progress.counts()
        titles = {"familiarise": "Familiarisation", "practice": "Practice"}
        title = titles.get(trial.kind, f"Trial {done + 1} of {total}")
        return f"{title} (simulated)" if self._simulated else title

    def _status(self, step: str) -> None:
        self._console.status = f"{self._progress.enrolment.participant} – {step}"
