"""`driftbandits split`: its rules, its report, and its agreement with the harness."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.traffic_intervals import booked
from driftbandits import split
from driftbandits.cli import main
from tests.splits import play, steady, table

RESULTS = table(steady(0.04, 0.05, 0.045))


@pytest.mark.parametrize(
    "parameters",
    [{}, {"turnover": True, "segments": 3}, {"skew": 1, "lag": 2}],
    ids=["plain", "segments", "late-revenue"],
)
def test_a_table_gives_the_weights_that_the_agent_would(parameters):
    _, agent, days = play("split-tracker", horizon=20, **parameters)
    seen = [observation for _, observation, _ in days]
    offered = np.flatnonzero(seen[-1]["offered"])
    weights = agent.act(seen[-1])[..., offered].ravel()
    totals = booked(seen)
    cells = np.nonzero(totals["visits"])
    results = pd.DataFrame(dict(zip(("day", "segment", "arm"), cells, strict=True)))
    results = results.assign(**{name: values[cells] for name, values in totals.items()})
    assert split(results, offered)["weight"].to_numpy() == pytest.approx(weights)


@pytest.mark.parametrize(
    "results", [None, pd.DataFrame(), RESULTS[:0], RESULTS.assign(visits=0, conversions=0)]
)
def test_with_no_results_the_split_is_even(results):
    assert split(results, ["B", "A", 7, "C"])[["arm", "weight"]].to_numpy().tolist() == [
        [arm, 0.25] for arm in ("B", "A", 7, "C")
    ]


@pytest.mark.parametrize(
    "control",
    [{"control": {"A": 0.2}}, {"control": ("A", 0.2)}, {"control": "a", "control_share": 0.2}],
)
def test_the_control_and_the_floor_hold(control):
    assert split(RESULTS, floor=0.05, **control)["weight"].tolist() == pytest.approx(
        [0.2, 0.75, 0.05]
    )


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"floor": 0.4}, "a floor of 0.4 for 3 arms"),
        ({"control": "Z"}, "unknown control 'Z'"),
        ({"control": "A", "arms": ["B", "C"]}, "not among the arms on offer"),
        ({"control": {"A": 10}}, "share must be below 1"),
        ({"control_share": 0.1}, "needs a control"),
        ({"arms": ["A", "A"]}, "a name of its own"),
        ({"arms": "AB"}, "a list of names"),
        ({"metric": "revenue"}, "a column for the revenue"),
    ],
)
def test_rules_that_cannot_hold_are_refused(options, error):
    with pytest.raises((ValueError, TypeError), match=error):
        split(RESULTS, **options)


def test_an_arm_whose_rows_stop_is_gone_only_if_it_was_owed_visits(caplog):
    stopped = RESULTS[(RESULTS["arm"] != "B") | (RESULTS.index < 30)]
    assert split(stopped)["arm"].tolist() == ["A", "C"]
    assert "no recent rows: B" in caplog.text
    assert split(stopped, list("ABC"))["weight"][1] > 0.9
    starved = table(steady(0.01, 0.1), np.repeat([[5000, 5000], [0, 300]], 10, axis=0))
    assert split(starved[starved["visits"] > 0])["arm"].tolist() == ["A", "B"]


def test_the_report_finds_the_change_and_the_gain_and_keeps_text_as_text(tmp_path):
    rates = np.concatenate([steady(0.04, 0.05, 0.04), steady(0.04, 0.05, 0.06)])
    results = table(rates, [5000, 30_000, 5000], arms=["control", "<b>x", "C"])
    split(results, report=tmp_path / "split.html")
    page = (tmp_path / "split.html").read_text("utf-8")
    intervals = re.findall(r"<td>\+([\d,]+) to \+([\d,]+)</td>", page)
    # A day brings 1,900 and then 2,000; an even split 1,733 and then 2,000; the control 1,600.
    # Sampling alone makes the wider interval 2,250 long.
    for (low, high), truth in zip(intervals, (20 * 500 / 3, 20 * 700), strict=True):
        low, high = (int(end.replace(",", "")) for end in (low, high))
        assert low < truth < high < low + 2800
    [(day, arm, size)] = re.findall(r"<td>2026-01-(\d\d)</td><td>(\w+)</td><td>\+(\d+)%", page)
    assert (day, arm, int(size)) == ("25", "C", pytest.approx(50, abs=12))
    assert ("<b>" in page, "&lt;b&gt;x" in page, page.count("<img")) == (False, True, 3)


def test_the_command_prints_csv_or_json_and_advises_in_flags(tmp_path, capsys, monkeypatch):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["split", *arguments])
        return ended.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    (tmp_path / "results.csv").write_text(run("--sample")[1])
    options = "results.csv", "--arm", "reviews", "--arm", "control", "--arm", "=new"
    printed = pd.read_csv(io.StringIO(run(*options)[1]))
    assert printed["arm"].tolist() == ["reviews", "control", "'=new"]
    assert printed["weight"].sum() == pytest.approx(1, abs=1e-12)
    records = json.loads(run(*options, "--json")[1])
    assert [record["weight"] for record in records] == printed["weight"].tolist()
    RESULTS.rename(columns={"arm": "colour"}).to_csv("results.csv")
    status, _, message = run("results.csv")
    assert (status, "--column ROLE=NAME" in message) == (2, True)
    assert run("results.csv", "--column", "arm=colour")[0] == 0


def test_a_report_never_overwrites_the_table(tmp_path):
    path, text = tmp_path / "results.csv", "date,arm,visits,conversions\n1,A,9,1\n1,B,9,2\n"
    path.write_text(text)
    with pytest.raises(ValueError, match="would overwrite"):
        split(path, report=str(path))
    assert path.read_text() == text
