"""Tables as people save them give the clean table's values, or a message that names the cause."""

import gzip
import zipfile
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from bandit_envs.files import table as module
from bandit_envs.files.source import Source
from bandit_envs.files.table import Table
from bandit_envs.files.times import read_times

CLEAN = "action,reward\nred,0.5\nblue,1234.25\n"


def outcomes(path, encoding="utf-8"):
    table = Table(Source.of(path, encoding), ["action", "reward"])
    actions, rewards = table.read(table.require("action"), table.require("reward"))
    return list(actions), rewards.numbers().tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "sep=;\nAction ;REWARD (EUR)\nred;0,5\nblue;1.234,25\n;\n;\n",
        "action;reward\nred;50 %\nblue;1\xa0234,25 €",
        'Sales, by day\nreward,in euros\n\n"reward","action",\n5e-1,red,\n \n"1,234.25", blue ,\n',
        "Reward\n\naction,reward\nred,0.5\n# restarted\naction,reward\nblue,1234.25\n",
        "action,reward,\nred,0.5,7\nblue,1234.25,8\n",
        "```csv\n" + CLEAN + "```\n",
        'tags,action,reward\na;b,red,0.5\n"c;\nd",blue,1234.25\n',
    ],
)
def test_spellings_of_one_table(saved, text):
    assert outcomes(saved(text)) == (["red", "blue"], [0.5, 1234.25])


@pytest.mark.parametrize("encoding", ["cp1252", "UTF-16", "utf8"])
def test_a_stated_encoding(saved, encoding):
    path = saved("action;reward\ngrün;0,5 €\n".encode(encoding))
    assert outcomes(path, encoding) == (["grün"], [0.5])
    with pytest.raises(ValueError, match=r"is not ASCII text: .* state its encoding"):
        outcomes(path, "ascii")
    with pytest.raises(ValueError, match="encoding must be a name like 'cp1252', not 'ansi-7'"):
        outcomes(path, "ansi-7")


def test_a_workbook_is_its_first_sheet_and_lines_are_its_rows(tmp_path):
    def workbook(name, **sheets):
        with pd.ExcelWriter(tmp_path / name) as writer:
            for title, rows in sheets.items():
                pd.DataFrame(rows).to_excel(writer, sheet_name=title, header=False, index=False)
        return tmp_path / name

    rows = [
        [None, None],
        ["Sales\nof May", None],
        ["action", "reward"],
        ["NA", 1.234],
        ["grün", 1200],
    ]
    path = workbook("a.xlsx", May=rows, Notes=[["by", "me"]])
    assert outcomes(path, "cp1252") == (["NA", "grün"], [1.234, 1200])
    with pytest.raises(ValueError, match=r"b\.xlsx, line 6: 'oops'"):
        outcomes(workbook("b.xlsx", May=[*rows, ["red", "oops"]]))
    with pytest.raises(ValueError, match="same table on the sheets 'May' and 'June'"):
        outcomes(workbook("c.xlsx", May=rows, June=rows[2:]))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(ValueError, match=f"{name} cannot be read as"):
        outcomes(saved(CLEAN, name))


def test_compressed_files(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.ZIP", "w") as archive:
        archive.writestr("report.txt", "gaps")
        archive.writestr("t.csv", CLEAN)
    packed = gzip.compress(CLEAN.encode())
    assert outcomes(tmp_path / "t.ZIP") == outcomes(saved(packed, "t.gz")) == outcomes(saved(CLEAN))
    with pytest.raises(ValueError, match="cannot be unpacked"):
        outcomes(saved(packed[:-9], "cut.gz"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("action,gain\nred,1\n", "needs a column named 'reward'; its header is .*gain"),
        ("action,reward,Reward\nred,1,2\n", "two columns are named 'reward'"),
        ('Title\n\naction,reward\n"a\nb",1\n\nred,oops\n', "line 7: 'oops' under 'reward' is not"),
        ("action,reward\nred,inf\n", "line 2: 'inf'"),
        ("action,reward\nred\n", "line 2: the empty cell"),
        ("action,reward\nred,0,5\n", "line 2: 'red,0,5' has more than"),
        ('action,reward\n"red,1\nblue,2\n', "line 2: a quotation mark"),
        ("action;reward\nred;7\nred;1.234\n", "line 3: '1.234' .* 1.234 or 1234: .*decimal="),
        ('action,reward\nred,"1,234"\n', "1234 or 1.234"),
        ("action;reward\nred;0,5\nred;0.25\n", "line 3: '0.25'"),
    ],
)
def test_messages_name_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        outcomes(saved(text))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["", ""], 2),
        ("My means\n\n0,1;0,2\n0,3;0,4\n", ["", ""], 2),
        ("Exported,2024-01-01\nby,me\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("Group,,\nx,y,z\n1,oops,3\n4,5,6\n7,8,9\n", ["x", "y", "z"], 3),
        ("rate\n1,5\n1,6\n", ["rate"], 2),
        ("x,y,z\n1,2,\n3,4,rate\n5,6,\n7,8,\n", ["x", "y", "z"], 4),
        ("1,oops,3\n4,5,6\n7,8,9\n", ["", "", ""], 3),
    ],
)
def test_a_header_with_unknown_names_is_found_and_no_data_is_lost(saved, text, names, rows):
    table = Table(saved(text), ["rate"])
    assert (table.names, len(table.read(0)[0])) == (names, rows)


def column(saved, *cells):
    table = Table(saved("x;y\n" + "".join(f"{cell};1\n" for cell in cells)), ["x"])
    return table.read(0)[0]


def times(cells, day_first=None):
    return read_times([cells], day_first)


def test_gaps_and_a_stated_decimal_mark(saved):
    cells = column(saved, "1.234", "N/A", "")
    np.testing.assert_equal(cells.numbers(".", gaps=True), [1.234, np.nan, np.nan])
    assert cells.numbers(",", gaps=True)[0] == 1234


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T14:30:00Z",
        "2024/1/31 14:30",
        "2024-01-31 16:00:00.000+01:30",
        "31.01.2024 17:30:00.000 GMT+0300",
        "31/01/24 14:30",
        "1/31/2024 2:30 PM",
        "Jan 31, 2024 14:30",
        "31-January-2024 09:30 -05:00",
        "20240131 143000",
        "20240131 143000000",
        "20240131T1430",
        "2024.01.31 14:30:00.000",
        "31 Jan 2024, 2:30:00 pm UTC",
        "2024-01-31 9:30-0500",
    ],
)
def test_spellings_of_one_time(saved, text):
    assert times(column(saved, text)) == [datetime(2024, 1, 31, 14, 30, tzinfo=UTC).timestamp()]


def test_the_order_of_day_and_month_is_never_guessed(saved):
    days = column(saved, "01/01/2024", "01/02/2024")
    with pytest.raises(ValueError, match=r"line 3: '01/02/2024' .* day_first=True"):
        times(days)
    assert np.diff(times(days, day_first=True)) == 31 * 86400
    assert np.diff(times(column(saved, "01/01/2024", "01/02/2024", "01/13/2024")))[0] == 86400
    with pytest.raises(ValueError, match=r"line 3: 'Total' .* is not a date"):
        times(column(saved, "2024-01-01", "Total"))


def test_points_put_the_day_first_unless_told_otherwise(saved):
    days = column(saved, "01.01.2024", "01.02.2024")
    assert np.diff(times(days)) == np.diff(times(days, day_first=True)) == 31 * 86400
    assert np.diff(times(days, day_first=False)) == 86400
    assert np.diff(times(column(saved, "01.02.2024", "01.13.2024"))) == 11 * 86400


def test_an_ambiguous_date_is_refused_on_any_line(saved):
    with pytest.raises(ValueError, match=r"line 3: '01/02/2024' .* day_first=True"):
        times(column(saved, "2024-01-01", "01/02/2024"))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_LINE"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(ValueError, match="over the limit"):
        outcomes(saved(CLEAN))


def test_the_digest_follows_the_contents_alone(saved):
    first, moved = Source.of(saved(CLEAN)).digest(), Source.of(saved(CLEAN, "b.csv")).digest()
    assert first == moved != Source.of(saved(CLEAN.replace("5", "6"))).digest()


def test_the_digest_covers_the_middle_of_a_large_file(saved):
    ends = b"0" * (5 << 20)
    assert len({Source.of(saved(ends + middle + ends)).digest() for middle in (b"1", b"2")}) == 2
