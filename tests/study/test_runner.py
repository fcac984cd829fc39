import numpy as np
import pytest
from studies import RADIUS, STEP_S, HandSitting, write_study

from foveal.core.frame import Button
from foveal.core.prompt import Prompt
from foveal.geometry import look_angles_deg
from foveal.recording.reader import read_recordings
from foveal.study.answers import read_groups
from foveal.study.report import build_report

SICKNESS = """
[ratings.sickness]
question = "How sick?"
low = 0
high = 10
when = ["before", "between", "after"]
"""


def stored(sitting):
    return sitting.store.find("P01")


def intervals(sitting):
    """The ticks of each interval."""
    found = []
    for tick in sitting.ticks:
        found += [[] for event in tick.events if event.kind == "interval"]
        if tick.playing:
            found[-1].append(tick)
    return found


def test_only_the_condition_differs_between_the_intervals(tmp_path):
    with HandSitting(write_study(tmp_path)) as sitting:
        views = []
        for label in (sitting.text.first, sitting.text.second):
            sitting.until(label)
            sitting.until(lambda: sitting.stage.playing and sitting.stage.world_time_s > 0.17)
            shot = sitting.stage.shot(sitting.ticks[-1])
            heading = look_angles_deg(shot.head.orientation)
            start = (*shot.head.position, *heading, shot.time_s)
            views.append((start, sitting.stage.world.herds.centers(5.0)))
        sitting.answer()
    np.testing.assert_allclose(views[0][0], views[1][0], atol=0.05)  # the few steps since the start
    np.testing.assert_array_equal(views[0][1], views[1][1])
    first, second = intervals(sitting)
    assert len(first) == len(second) == 6
    assert all(tick.prompt == Prompt() for tick in first + second)
    texts = [tick.prompt.text for tick in sitting.ticks if tick.prompt.curtain]
    assert texts.count("Interval 1") == pytest.approx(texts.count("Interval 2"), abs=1)
    assert texts.count("Interval 1") >= 0.5 / STEP_S
    moved = [any(tick.fovea.x_deg for tick in ticks) for ticks in (first, second)]
    assert moved == [name == "moving" for name in sitting.progress.enrolment.trials[0].shown]


def test_the_operator_is_blind_to_the_condition(tmp_path):
    with HandSitting(write_study(tmp_path)) as sitting:
        console, seen = sitting.stage.console, set()
        sitting.until(lambda: seen.add(console.status) or "quality?" in sitting.stage.prompt.text)
        sitting.press(Button.ONE)
    assert console.blind and console.locked
    assert console.secret == " then ".join(sitting.progress.enrolment.trials[0].shown)
    assert "P01 – Trial 1 of 2: Interval 2" in seen
    assert not any("moving" in text or "still" in text for text in (*seen, *console.notices))


@pytest.mark.parametrize(
    ("buttons", "chosen"),
    [
        ([Button.TWO], 1),
        ([Button.LEFT, Button.SELECT], 0),
        ([Button.SELECT, Button.LEFT, Button.RIGHT, Button.RIGHT, Button.SELECT], 1),
        ([Button.NEXT_START, Button.NEXT_START, Button.SELECT], 1),
    ],
)
def test_an_answer_is_stored_before_the_next_screen(tmp_path, buttons, chosen):
    with HandSitting(write_study(tmp_path)) as sitting:
        sitting.until(sitting.text.question)
        assert "●" not in sitting.stage.prompt.text
        sitting.step(Button.ONE)  # too soon to be meant as an answer
        sitting.press(*buttons)
        (attempt,) = stored(sitting).attempts
    assert attempt.chosen == chosen
    assert attempt.response_s == pytest.approx((8 + len(buttons)) * STEP_S)


def test_a_trial_past_the_limit_is_queued_again_once(tmp_path):
    with HandSitting(write_study(tmp_path)) as sitting:
        sitting.answer(missed=1)
        sitting.answer()
        sitting.answer(missed=1)
        sitting.finish()
    attempts = stored(sitting).attempts
    assert [(a.trial, a.marked) for a in attempts] == [
        (0, "missed frames"),
        (1, ""),
        (0, "missed frames"),
    ]
    assert [(i.frames, i.missed) for i in attempts[0].intervals] == [(6, 6), (6, 6)]
    (comparison,) = build_report(read_groups([sitting.store.folder]))["comparisons"]
    assert (comparison["n"], comparison["marked"]["n"]) == (1, 2)


def test_tracker_loss_marks_a_trial_and_a_returning_headset_is_validated(tmp_path):
    path = write_study(tmp_path, tracker='"simulated:blinks_per_min=0"', repeats=1)
    with HandSitting(path) as sitting:
        tracker = sitting.stage.tracker
        sitting.until("Interval 1")
        assert sitting.stage.correct is not None
        tracker.poll = lambda _: []
        sitting.answer()
        del tracker.poll
        sitting.step(focused=False)
        sitting.press(Button.ONE)
        sitting.answer()
        sitting.finish()
    lost, good = stored(sitting).attempts
    assert (lost.marked, good.marked) == ("tracker loss", "")
    assert lost.intervals[0].tracker_loss > 0.5
    assert good.intervals[0].tracker_loss == 0
    kinds = [event.kind for tick in sitting.ticks for event in tick.events]
    assert kinds.index("paused") < kinds.index("validation") < kinds.index("resumed")


def test_taking_the_headset_off_pauses_the_interval(tmp_path):
    with HandSitting(write_study(tmp_path)) as sitting:
        sitting.until(lambda: sitting.stage.world_time_s > 0.1)
        for _ in range(40):
            sitting.step(focused=False)
        assert sitting.stage.prompt.curtain
        assert sitting.stage.world_time_s <= 0.2 + 1e-9
        assert "headset is off" in sitting.stage.console.status
        sitting.press(Button.ONE)
        sitting.answer()
    first, second = stored(sitting).attempts[0].intervals
    assert (first.pauses, second.pauses) == (1, 0)
    assert first.frames == second.frames - 1


def test_the_participant_can_stop_and_later_resume_the_same_schedule(tmp_path):
    path = write_study(tmp_path, SICKNESS, repeats=3)
    with HandSitting(path) as first:
        first.until("How sick?")
        first.press(Button.LEFT, Button.LEFT, Button.SELECT)
        first.answer()
        first.until("How sick?")
        first.press(Button.RIGHT, Button.RIGHT, Button.SELECT)
        first.until("Interval 1")
        first.step(Button.SELECT)
        first.until(first.text.stop, held=[Button.SELECT])
        first.press(Button.TWO)
        first.finish()
    assert not stored(first).finished
    with HandSitting(path) as second:
        for _ in range(2):
            second.answer(Button.TWO)
            second.until("How sick?")
            second.press(Button.LEFT, Button.SELECT)
        second.finish()
    progress = stored(second)
    assert progress.finished
    assert progress.enrolment == first.progress.enrolment
    assert [(a.trial, a.chosen) for a in progress.attempts] == [(0, 0), (1, 1), (2, 1)]
    assert [(r.when, r.after_trials, r.value) for r in progress.ratings] == [
        ("before", 0, 4),
        ("between", 1, 6),
        ("between", 2, 5),
        ("after", 3, 5),
    ]


def test_the_operator_can_pause_restart_repeat_and_stop(tmp_path):
    with HandSitting(write_study(tmp_path)) as sitting:
        console = sitting.stage.console

        def click(button):
            assert button in console.buttons
            console.click(button)
            sitting.step()

        sitting.until("Interval 2")
        click("Pause")
        sitting.press(Button.SELECT, Button.ONE)
        assert sitting.stage.prompt.text == "Paused"
        click("Resume")
        sitting.press(Button.ONE)
        assert sitting.stage.prompt.text == "Interval 2"
        click("Restart this trial")
        sitting.answer()
        click("Repeat last trial")
        sitting.answer(Button.TWO)
        click("Stop")
        sitting.finish()
    progress = stored(sitting)
    assert [(a.trial, a.chosen, a.discarded) for a in progress.attempts] == [
        (0, None, True),
        (0, 0, True),
        (0, 1, False),
    ]
    assert (progress.queue(), progress.finished) == ([1], False)


def test_lead_in_and_breaks_speak_the_studys_language(tmp_path):
    text = '[text]\nready = "Essai {trial}/{trials} {autre}"\nrest = "Pause café"'
    keys = {"repeats": 3, "break_every": 2, "practice_trials": 1, "familiarise_s": 0.2}
    with HandSitting(write_study(tmp_path, text, **keys), simulated=True) as sitting:
        sitting.finish()
    titles = dict.fromkeys(tick.prompt.text.split("\n")[0] for tick in sitting.ticks)
    shown = [title for title in titles if title[:5] in ("First", "Pract", "Essai", "Pause")]
    assert shown[1:] == [
        "Practice",
        *("Essai 1/3 {autre}", "Essai 2/3 {autre}", "Pause café", "Essai 3/3 {autre}"),
    ]
    assert intervals(sitting)[0][0].foveation.mode == "off"
    (session,) = read_recordings([sitting.sessions])
    assert sum(event.kind == "trial-completed" for event in session.events) == 3
    assert session.source == "simulated"


def test_a_staircase_draws_its_level_and_the_simulated_observer_sees_it(tmp_path):
    path = write_study(tmp_path, RADIUS + "trials = 5", pairs=None)
    with HandSitting(path, simulated=True) as sitting:
        sitting.finish()
    drawn = [ticks[0].foveation for ticks in intervals(sitting)]
    levels = [attempt.level for attempt in stored(sitting).attempts]
    assert [foveation.fovea_deg for foveation in drawn if foveation.mode != "off"] == levels
    assert levels == pytest.approx([5 * 1.2**step for step in range(5)])


def test_conditions_with_their_own_trackers_get_their_own_sessions(tmp_path):
    tables = """
        [conditions.steady]
        predictor = "tracker"
        tracker = "simulated:blinks_per_min=0"
        [conditions.late]
        predictor = "tracker"
        tracker = "simulated:blinks_per_min=0,latency_ms=100,offset_deg=4"
    """
    path = write_study(tmp_path, tables, pairs=[["steady", "late"]], repeats=1)
    with HandSitting(path, simulated=True) as sitting:
        sitting.finish()
    sessions = {session.name: session for session in read_recordings([sitting.sessions])}
    (attempt,) = stored(sitting).attempts
    shown = sitting.progress.enrolment.trials[0].shown
    for name, interval, ticks in zip(shown, attempt.intervals, intervals(sitting), strict=True):
        session = sessions[interval.session.removesuffix(".sqlite")]
        assert session.gaze.delay_ms == {"steady": 0, "late": 100}[name]
        assert np.all(np.diff(session.gaze.time_s) > 0)
        sample = ticks[-1].gaze_samples[-1]
        corrected_deg = np.hypot(*np.subtract(sample.raw, sample.gaze))
        assert corrected_deg == pytest.approx({"steady": 0, "late": 4}[name], abs=0.5)
