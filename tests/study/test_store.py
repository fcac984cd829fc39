import sqlite3
from contextlib import closing

import pytest
from studies import small_design, small_setup

from foveal.calibration.profiles import RestingGaze, profile_files, save_profile
from foveal.core.errors import FovealError
from foveal.geometry import Gaze
from foveal.study.enrolment import check_same_setup, earlier_progress, enrol
from foveal.study.progress import Attempt
from foveal.study.store import Store

DESIGN = small_design(scenes=["a", "b", "c"])


def join(store, participant, fields=None, **changes):
    return enrol(store, DESIGN, small_setup(DESIGN, **changes), participant, fields or {})


def test_numbers_fill_the_places_of_those_who_left_and_pilots_take_none(tmp_path):
    store = Store(tmp_path)
    assert join(store, "pilot", simulated=True).enrolment.number == 1
    people = [join(store, name) for name in ("P04", "9312", "Ana")]
    assert [person.enrolment.number for person in people] == [4, 5, 6]
    store.withdraw(people[0])
    store.exclude(people[1], "asleep")
    assert [join(store, name).enrolment.number for name in "xyz"] == [4, 5, 7]


def test_an_id_resumes_whatever_its_letter_case_until_it_has_finished(tmp_path):
    store = Store(tmp_path)
    progress = join(store, "P01")
    store.add(progress, Attempt(0, "digest", chosen=1))
    assert earlier_progress(store, DESIGN, " p01") == progress
    store.finish(progress)
    with pytest.raises(FovealError, match="already finished"):
        earlier_progress(store, DESIGN, "P01")


@pytest.mark.parametrize("participant", ["P01", "P02"])
def test_a_changed_study_is_refused_with_the_keys(tmp_path, participant):
    join(Store(tmp_path), "P01")
    changed = small_design("[limits]\nmissed_frames = 0.1", scenes=["a", "b", "c"], repeats=3)
    with pytest.raises(FovealError, match=r"changed since P01 .* repeats, limits\.missed_frames"):
        earlier_progress(Store(tmp_path), changed, participant)


def test_resuming_with_another_stimulus_is_refused(tmp_path):
    progress = join(Store(tmp_path), "P01")
    with pytest.raises(FovealError, match=r"interval_s \(it was 0.3\)"):
        check_same_setup(progress, small_setup(DESIGN, interval_s=1))


def test_two_runs_of_one_id_cannot_overwrite_each_other(tmp_path):
    store = Store(tmp_path)
    one, other = join(store, "P01"), store.find("P01")
    store.add(one, Attempt(0, "", chosen=0))
    with pytest.raises(FovealError, match="running twice"):
        store.add(other, Attempt(0, "", chosen=1))
    assert store.find("P01").attempts == one.attempts


def test_newer_and_damaged_stores_are_refused(tmp_path):
    store = Store(tmp_path)
    store.path.touch()
    assert store.everyone() == []
    join(store, "P01")
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(FovealError, match="Upgrade"):
        store.everyone()
    store.path.write_text("participant,scene\n" * 20)
    with pytest.raises(FovealError, match="backup"):
        store.everyone()


def test_withdrawal_leaves_no_trace_of_the_person_and_needs_confirmation(foveal, tmp_path):
    store = Store(tmp_path)
    for participant in ("../Zoë'; --", "P02"):
        progress = join(store, participant, {"vision": f"secret of {participant}"})
        store.add(progress, Attempt(0, "", chosen=0))
        store.sessions_folder(participant).mkdir(parents=True)
        (store.sessions_folder(participant) / "session.sqlite").touch()
        save_profile(participant, "resting-vive", RestingGaze(gaze=Gaze()))
    command = ("study", "withdraw", tmp_path, "--participant", "../Zoë'; --")
    foveal(*command, input="n\n", fails=True)
    assert len(store.everyone()) == 2
    foveal(*command, input="y\n")
    assert [person.enrolment.participant for person in store.everyone()] == ["P02"]
    assert [path.name for path in (tmp_path / "sessions").iterdir()] == ["P02"]
    assert (bool(profile_files("../Zoë'; --")), bool(profile_files("P02"))) == (False, True)
    assert "zoë".encode() not in store.path.read_bytes().lower()
    assert "Unknown participant" in foveal(*command, fails=True).stderr
