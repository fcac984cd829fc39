import json
import shutil
from dataclasses import replace

import pytest
from studies import small_design

from foveal.study.observer import answers_alone
from foveal.study.store import Store

HEADER = "participant,scene,first,second,chosen"
CATCH = {"catch_trials": 2, "catch_pair": ["full", "still"]}


def answer_lines(wins, count):
    return [
        f"P{row // 3},scene{row % 5},{'SGaze,DGaze' if row % 2 else 'DGaze,SGaze'},"
        + ("DGaze" if row * 7 % count < wins else "SGaze")
        for row in range(count)
    ]


def write_answers(folder, lines):
    path = folder / "answers.csv"
    path.write_text("\n".join([HEADER, *lines, ""]), encoding="utf-8")
    return path


def prefers(*names):
    return lambda trial, _: int(trial.shown[1] in names)


def person(design, number, choose=None, **setup):
    progress = answers_alone(design, number, choose or prefers("moving", "full"))
    enrolment = progress.enrolment
    progress.enrolment = replace(enrolment, setup=replace(enrolment.setup, **setup))
    return progress


@pytest.fixture
def report(foveal):
    return lambda *arguments: json.loads(foveal("study", "report", *arguments, "--json").stdout)


def test_31_of_45_gives_the_papers_figures(foveal, report, tmp_path):
    path = write_answers(tmp_path, answer_lines(31, 45))
    (found,) = report(path)["comparisons"]
    assert [found[key] for key in ("a", "b", "n", "wins_a")] == ["DGaze", "SGaze", 45, 31]
    assert found["t"] == pytest.approx(2.7065, abs=5e-5)
    p_values = [found[key] for key in ("p_t", "p_wilcoxon", "p_binomial")]
    assert p_values == pytest.approx([0.00964, 0.01127, 0.01609], abs=5e-6)
    assert found["by_participant"]["participants"] == 15
    for part in (found["scenes"].values(), [found["order"][k] for k in ("a_first", "a_second")]):
        assert (sum(p["n"] for p in part), sum(p["wins"] for p in part)) == (45, 31)
    text = foveal("study", "report", path).stdout
    assert text.index("by participant") < text.index("t(44) = 2.7065, p = 0.009642")


def test_answers_as_a_spreadsheet_saves_them_read_like_clean_ones(report, tmp_path):
    lines = answer_lines(31, 45)
    clean = report(write_answers(tmp_path, lines))
    lines[7] = lines[7].lower().replace(",", " , ")
    text = "\n".join(["Our study", "", HEADER.title(), *lines, ",,,,", ""]).replace(",", ";")
    (tmp_path / "saved.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert report(tmp_path / "saved.csv") == clean


@pytest.mark.parametrize(("count", "p_binomial"), [(1, 1), (12, 0.5**11)])
def test_one_answer_and_unanimous_ones_have_no_t(report, tmp_path, count, p_binomial):
    path = write_answers(tmp_path, answer_lines(count, count))
    (found,) = report(path, "-o", tmp_path / "report.html")["comparisons"]
    assert (found["t"], found["p_t"], found["p_binomial"]) == (None, None, p_binomial)
    assert 0 < found["by_participant"]["low"] < 0.5 < found["by_participant"]["high"] == 1
    assert "nan" not in (tmp_path / "report.html").read_text(encoding="utf-8").split("<img")[0]


def test_no_answers_make_a_report_that_says_so(foveal, report, tmp_path):
    path = write_answers(tmp_path, [])
    assert report(path, "-o", tmp_path / "report.html")["comparisons"] == []
    assert "no answers" in foveal("study", "report", path).stdout
    newcomer = replace(person(small_design(), 1), attempts=[], finished=False)
    Store(tmp_path).enrol(lambda _: [newcomer])
    (found,) = report(tmp_path, "-o", tmp_path / "report.html")["comparisons"]
    assert (found["n"], found["p_binomial"], found["by_participant"]["p"]) == (0, None, None)


@pytest.mark.parametrize(
    ("line", "message"),
    [("P1,s,a,b,first", "must name 'a' or 'b'"), (",s,a,b,a", "is empty"), ("P1,s,a,A,a", "both")],
)
def test_a_bad_line_is_named(foveal, tmp_path, line, message):
    path = write_answers(tmp_path, ["P1,s,a,b,a", line])
    said = foveal("study", "report", path, fails=True).stderr
    assert "line 3" in said
    assert message in said


def test_runs_that_differ_are_never_pooled_even_through_the_table(report, tmp_path):
    design = small_design(practice_trials=1, **CATCH)
    setups = [{}, {}, {"simulated": False}, {"display": "desktop"}, {"interval_s": 9}]
    setups.append({"models": {"moving": {"sha256": "other"}}})
    people = [person(design, number, **setup) for number, setup in enumerate(setups, 1)]
    Store(tmp_path / "a").enrol(lambda _: people)
    shutil.copytree(tmp_path / "a", tmp_path / "backup")
    stored = report(tmp_path, tmp_path / "a", "--csv", tmp_path / "trials.csv")["comparisons"]
    assert [(found["n"], found["simulated"]) for found in stored] == [
        *((4, True), (2, False), (2, True), (2, True), (2, True))
    ]
    assert report(tmp_path / "trials.csv")["comparisons"] == stored


def test_exclusions_and_catch_failures_are_reported_and_left_out(foveal, report, tmp_path):
    design = small_design("[limits]\ncatch_failures = 1", **CATCH)
    people = [person(design, 1), person(design, 2), person(design, 3, prefers("still"))]
    Store(tmp_path).enrol(lambda _: people)
    exclude = ("study", "exclude", tmp_path, "--participant", "s0002")
    foveal(*exclude, fails=True)
    foveal(*exclude, "--reason", "<b>felt sick</b>")
    results = report(tmp_path, "-o", tmp_path / "report.html")
    assert list(results["comparisons"][0]["participants"]) == ["S0001"]
    rows = results["groups"][0]["participants"]
    assert [(row["catch_failures"], row["excluded"][:9]) for row in rows] == [
        *((0, ""), (0, "<b>felt s"), (2, "failed 2 "))
    ]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;felt sick" in page
    assert "Data from 1 simulated observers" in page
    foveal(*exclude, "--undo")
    assert report(tmp_path)["comparisons"][0]["n"] == 4


def test_a_report_is_never_written_over_answers(foveal, tmp_path):
    path = write_answers(tmp_path, answer_lines(2, 3))
    before = path.read_bytes()
    foveal("study", "report", path, "--csv", path, fails=True)
    foveal("study", "report", path, "-o", path, fails=True)
    assert path.read_bytes() == before
