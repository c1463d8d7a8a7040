import math

import numpy as np
import pandas as pd
import pytest

import evaluation
from evaluation import reproduce
from evaluation.experiments import config
from evaluation.reproduce import PAPERS, poster, significance

SMALL = "reproduce", "cts", "--runs", 2, "--horizon", 300, "--jobs", 1


@pytest.fixture(scope="module")
def thesis(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesis")
    return reproduce.reproduce("lif", jobs=1, out=folder), folder


def test_the_thesis_is_reproduced(thesis):
    done, folder = thesis
    table = pd.read_csv(folder / "comparison.csv").set_index("agent")
    gaps = table.loc[table["experiment"] != "no-drift", "gap"].abs()
    assert gaps.count() == 60
    assert gaps.max() < 0.1
    assert gaps.median() < 0.03

    still = table[table["experiment"] == "no-drift"]
    assert still["gap"].abs().max() < 0.03
    assert (still["accuracy"] - still["paper_accuracy"]).abs().max() < 0.02
    assert (table["expected_noise"] / table["paper_noise"] - 1).abs().max() < 0.05

    agent = "lif-td2-sp2(pause=150, drift_slope=0.1)"
    runs = evaluation.load(folder / "a4").runs.query("agent == @agent")
    assert table.loc[agent, "ours"] == pytest.approx(runs["regret"].mean())
    assert done.sections[0].tables[0].rows[-1]["Ours"].startswith(f"{runs['regret'].mean():,.0f} ±")

    page = (folder / "report.html").read_text("utf-8")
    assert all(f"Figure {number}:" in page for number in (5, 7, *range(10, 19)))
    assert page.count("data:image/png") == 11
    assert page.count("Proposal: ") == 8  # Each of the two detectors meets two policies.


def test_the_posters_global_column_is_reproduced():
    table = reproduce.compare("cts", "global", runs=4, jobs=1).set_index("agent")
    table = table.drop(list(poster.UNCERTAIN)).dropna(subset="paper")
    assert len(table) == 6
    # With so few runs, it is the intervals that must reach the poster's value, give or take 20%.
    assert (table["low"] < 1.2 * table["paper"]).all()
    assert (table["high"] > 0.8 * table["paper"]).all()


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_every_published_number_has_its_agent_and_lies_within_its_bounds(paper):
    published = paper.published()
    for name, rows in published.groupby("experiment"):
        planned = {pair.entrant.label for pair in paper.plan(name, 1, None, 0).pairs}
        assert set(rows["agent"]) <= planned
    bounded = published.dropna(subset="paper_low")
    assert bounded["paper"].between(bounded["paper_low"], bounded["paper_high"]).all()


def test_the_poster_has_nine_rows_by_five_columns_and_resumes(command, tmp_path):
    status, output = command(*SMALL, "--out", "a")
    assert status == 0
    assert "compared by ranking" in output
    assert "2 runs of 300 steps" in output
    table = pd.read_csv("a/comparison.csv").dropna(subset="paper")
    assert (
        table.pivot(index="agent", columns="experiment", values="ours").count().tolist() == [9] * 5
    )
    assert set(table.dropna(subset="gap")["experiment"]) == {"global", "per-arm"}

    assert command(*SMALL, "--out", "a")[0] == 2
    page = (tmp_path / "a/report.html").read_bytes()
    for name in ("report.html", "comparison.csv"):
        (tmp_path / "a" / name).unlink()
    written = (tmp_path / "a/global/runs.csv").stat().st_mtime_ns
    assert command(*SMALL, "--out", "a")[0] == 0
    assert (tmp_path / "a/global/runs.csv").stat().st_mtime_ns == written
    assert (tmp_path / "a/report.html").read_bytes() == page


def test_a_higher_click_rate_ranks_better():
    column = pd.DataFrame({"agent": list("abc"), "ours": [3, 2, 1], "paper": [1, 2, 3]})
    column = column.assign(low=math.nan, high=math.nan, paper_high=math.nan)
    assert "is 1.00" in poster.ranks("", "clicks", column).caption
    assert "is -1.00" in poster.ranks("", "forex", column).caption


def test_significance_compares_separate_worlds():
    # Two a side: means 1 and 5, variances 2 and 2, so t = 4 / sqrt(2) with 2 degrees of freedom.
    found = significance.p_values(np.array([0.0, 2, 90, 99]), np.array([70.0, 50, 4, 6, 80]))
    assert found["student"] == found["welch"] == pytest.approx(1 - math.sqrt(8 / 10))
    assert found["bartlett"] == pytest.approx(1)
    assert all(map(math.isnan, significance.p_values(np.ones(1), np.zeros(1)).values()))


def test_exported_experiments_run_as_they_are(command, tmp_path):
    assert command("reproduce", "lif", "--export", "mine")[0] == 0
    assert {path.stem for path in tmp_path.glob("mine/*.toml")} == set(PAPERS["lif"].experiments)
    assert len(config.read("mine/a2.toml").plan().pairs) == 24
    status, output = command("run", "--config", "mine/noise.toml", "--runs", 1, "--jobs", 1)
    assert (status, output.count("Proposal")) == (0, 4)
    assert "not empty" in command("reproduce", "lif", "--export", "mine")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lf"], "did you mean lif"),
        (["lif", "--runs", 0], "runs must be at least 1"),
        (["lif", "--horizon", 100], "whole runs"),
        (["cts", "--horizon", 0], "horizon must be at least 1"),
        (["cts", "--jobs", 0], "jobs must be at least 1"),
        (["cts", "--export", "mine", "--runs", 5], "takes no --runs"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(command, tmp_path, arguments, message):
    status, output = command("reproduce", *arguments)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert message in output
