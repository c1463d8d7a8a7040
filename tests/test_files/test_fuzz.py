"""Any table gives its true values, or an error that names the file and the cause."""

import numpy as np
import pandas as pd
import pytest

from bandit_envs.arms.timetable import read_timetable
from bandit_envs.clicks.log import read_log
from bandit_envs.files.source import Source
from bandit_envs.forex.rates import read_rates
from tests.tables import ROWS, moments, written

TABLES = 60


def rates(rng):
    values = (1.3 * np.exp(rng.normal(0, 0.01, ROWS).cumsum())).round(4)
    extra = {"Volume": rng.integers(1, 9999, ROWS)}
    return {str(rng.choice(["Close", "rate", "EURUSD"])): values} | extra, values.tolist()


def means(rng):
    values = rng.integers(1, 100, (ROWS, 2)) / 100
    return {"red": values[:, 0], "grün": values[:, 1]}, values.tolist()


def clicks(rng):
    arms, clicked = np.append([0, 1], rng.integers(2, size=ROWS - 2)), rng.integers(2, size=ROWS)
    return {"arm": np.array(["a", "b"])[arms], "click": clicked}, [arms.tolist(), clicked.tolist()]


def rates_in(source):
    [values] = read_rates(source, None, None, None).values()
    return values.tolist()


def means_in(source):
    table = read_timetable(source, (0, 1), None, None)
    return table.means[:, [table.arms.index("red"), table.arms.index("grün")]].tolist()


def clicks_in(source):
    log = read_log(source)
    if log.complaint:
        raise ValueError(log.complaint)
    return [log.spool[0].shown.tolist(), log.spool[0].clicks.astype(int).tolist()]


READERS = [(rates, rates_in), (means, means_in), (clicks, clicks_in)]


@pytest.mark.parametrize(("make", "read"), READERS)
@pytest.mark.parametrize("spoil", [False, True])
def test_text_gives_its_true_values_or_names_the_cause(saved, make, read, spoil):
    outcomes = []
    for seed in range(TABLES):
        rng = np.random.default_rng(seed)
        columns, truth = make(rng)
        encoding = str(rng.choice(["utf-8", "utf-16", "cp1252"]))
        text = written(rng, columns, spoil)
        try:
            found = read(Source.of(saved(text.encode(encoding)), encoding))
        except ValueError as error:
            outcomes.append(f"{error} in {text!r}")
            continue
        if make is rates and len(found) == ROWS - 1 and spoil:  # An empty rate is a gap.
            assert any(found == truth[:row] + truth[row + 1 :] for row in range(ROWS)), text
        else:
            assert found == truth, text
    assert [e for e in outcomes if "t.csv" not in e or not (spoil or "day_first" in e)] == []
    assert len(outcomes) < TABLES * (1 if spoil else 0.2)


@pytest.mark.parametrize(("make", "read"), READERS)
@pytest.mark.parametrize("seed", range(3))
def test_workbooks_and_parquet_give_their_true_values(tmp_path, make, read, seed):
    rng = np.random.default_rng(seed)
    columns, truth = make(rng)
    frame = pd.DataFrame(columns, pd.DatetimeIndex(moments(rng), name=[None, "date", "When"][seed]))
    frame[::-1].to_excel(tmp_path / "t.xlsx")
    frame[::-1].to_parquet(tmp_path / "t.parquet")
    assert read(Source.of(tmp_path / "t.xlsx")) == read(Source.of(tmp_path / "t.parquet")) == truth


@pytest.mark.parametrize(
    ("make", "read", "options"),
    [
        (rates, read_rates, [None] * 3),
        (means, read_timetable, [(0, 1), None, None]),
        (clicks, read_log, []),
    ],
)
def test_damaged_bytes_give_no_other_kind_of_error(saved, make, read, options):
    errors = []
    for seed in range(TABLES):
        rng = np.random.default_rng(seed)
        data = bytearray(written(rng, make(rng)[0], False).encode()[: rng.integers(1, 700)])
        for place in rng.integers(len(data), size=rng.integers(6)):
            data[place] = rng.choice(list(b'0-9:.,;"\n \xff'))
        try:
            read(Source.of(saved(bytes(data))), *options)
        except ValueError as error:
            errors.append(str(error))
    assert errors
    assert [error for error in errors if "t.csv" not in error] == []
