import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveal.core.errors import FovealError
from foveal.recording import tables
from foveal.recording.tables import read_table, write_table

SAVED = {
    "clean": "time_s,x,who\n1000,0.5,Zoë\n2000,-1.25,b\n",
    "mark and CRLF": "\ufefftime_s,x,who\r\n1000,0.5,Zoë\r\n2000,-1.25,b",
    "semicolons": "time_s;x;who\n1000;0,5;Zoë\n2000;-1,25;b\n",
    "tabs": "time_s\tx\twho\n1000\t0.5\tZoë\n2000\t-1.25\tb\n",
    "case and order": "Who, X ,Time S\nZoë, 0.5,1000\n b ,-1.25,2000\n",
    "title": "My data, day 1;;\n;;\ntime_s;x;who\n;;\n1000;0,5;Zoë\n\n2000;-1,25;b\n;;\n",
    "quoted commas": 'time_s,x,who\n"1000","0,5","Zoë"\n"2000","-1,25","b"\n',
    "grouped": "time_s;x;who\n1.000;0,5;Zoë\n2.000;−1,25;b\n",
    "grouped by commas": 'time_s,x,who\n"1,000",0.5,Zoë\n"2,000",-1.25,b\n',
    "joined": "time_s,x,who\n1000,0.5,Zoë\ntime_s,x,who\n2000,-1.25,b\n",
    "spare columns": "time_s,x,who,,\n1e3,0.5,Zoë,,\n2E+03,-1.25,b\n",
}


def table(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "t.csv"
    path.write_bytes(text.encode(encoding))
    return read_table(path, ("time_s", "x"))


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    read = table(tmp_path, SAVED[form])
    assert read.numbers("time_s", "x").tolist() == [[1000, 0.5], [2000, -1.25]]
    assert read.texts("who") == ["Zoë", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\ntime_s,x\n\n1,2\n2,two\n", "line 5: x is 'two'"),
        ("time_s,x\n1,2\n2,\n", "line 3 has no finite number for x"),
        ("time_s,x\n1,inf\n", "line 2 has no finite number"),
        ("time_s,x\n1,2\n2,0,5\n", "line 3 has 3 cells"),
        ("time_s,x,y\n1,2,3\n2,3", "cut off: its last line, 3"),
        ("time_s,y\n1,2\n", "no column named x"),
        ("time_s,x,X\n1,2,3\n", "one column named x, and has 2"),
        ("", "no column named time_s, x"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(FovealError, match=message):
        table(tmp_path, text).numbers("time_s", "x")


def test_blanks_are_nan_where_allowed(tmp_path):
    values = table(tmp_path, "a,time_s,x,b\n,1,,\n,2,#N/A,\n,3,TRUE,\n").numbers("x", blanks=True)
    np.testing.assert_equal(values[:, 0], [math.nan, math.nan, 1])


def test_another_encoding_is_refused_only_where_its_text_is_needed(tmp_path):
    read = table(tmp_path, SAVED["clean"], "cp1252")
    assert read.numbers("x")[0, 0] == 0.5
    with pytest.raises(FovealError, match="line 2 is not UTF-8"):
        read.texts("who")


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(FovealError, match="limit"):
        table(tmp_path, SAVED["clean"])


@given(st.lists(st.text("=+-@' ,;\"\t\nab#é"), min_size=1, max_size=5))
def test_text_stays_text_and_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.csv"
    write_table(path, {"text": texts, "x": -np.arange(len(texts)) / 4})
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in csv.reader(file))
    read = read_table(path, ("text", "x"))
    assert [text.strip() for text in read.texts("text")] == [text.strip() for text in texts]
    assert read.numbers("x")[:, 0].tolist() == [-at / 4 for at in range(len(texts))]


def test_numbers_are_written_in_one_format(tmp_path):
    columns = {"a": np.array([0.07, np.nan]), "b": np.array([True, False]), "c": [None, -2]}
    write_table(tmp_path / "t.csv", columns)
    assert (tmp_path / "t.csv").read_bytes() == b"a,b,c\n0.07,1,\n,0,-2\n"
