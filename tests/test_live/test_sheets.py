"""Histories and outcomes give what their rows mean, or a message that names the cause."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import agents
from driftbandits.sheets import Sheet
from tests.tables import ROWS, written

ROOT = Path(__file__).parents[2]
ARMS = ("--arm", "a", "--arm", "b", "--agent", "thompson")
RANGE = ("--prices", 10, 60, "--agent", "quadratic-ts")


def write(text, encoding="utf-8"):
    Path("t.csv").write_text(text.replace("|", "\n"), encoding)
    return "t.csv"


def history(path):
    """The prices, in the order in which an agent is given them."""
    given = []

    class Listener:
        def warm_start(self, prices, rewards):
            given.extend(prices)

    Sheet(Path(path)).warm_start(Listener())
    return given


@pytest.mark.parametrize(
    "text",
    [
        "Order date,Time,price,reward|2026-03-01,18:00,1,5|2026-03-02,9:00,2,5|2026-03-03,7:00,3,5",
        "price;reward;Datum|3;5;03.03.2026|1;5;28.02.2026|2;5;01.03.2026",
        "time,price,reward|22:00,1,5|23:30,2,5|00:15,3,5",
        "week,price,reward|3,3,5|1,1,5|2,2,5",
        "hour,price,reward|14,1,5|3,2,5|14,3,5",
        "batch,cost at store,price,reward|1003-2,30000,1,5|1001-1,50000,2,5|1002-7,40000,3,5",
        "day,price,reward|Mon,1,5|Tue,2,5|Fri,3,5",
        "date,price,reward|,1,5|,2,5|,3,5",
        "Sold,Shipped,price,reward|2026-03-02,,2,5|2026-03-01,2026-03-04,1,5|2026-03-03,2026-03-04,3,5",
        "date,sku,visits,price,reward|2026-03-01,A,90,1,5|2026-03-02,a.,200,2,5|2026-03-03,,80,3,5",
    ],
)
def test_a_history_is_taken_in_order_of_time(command, text):
    assert history(write(text)) == [1, 2, 3]


def test_a_history_may_be_a_workbook_or_parquet(command):
    days = pd.to_datetime(["2026-02-01", "2026-01-02", "2026-03-01"])
    frame = pd.DataFrame({"Order date": days, "price": [1.234, 1, 3], "reward": 5})
    frame.to_excel("t.xlsx", index=False)
    frame.set_index("Order date").to_parquet("t.parquet")
    assert history("t.xlsx") == history("t.parquet") == [1, 1.234, 3]


def panel(header, *rows):
    return "|".join([f"date,{header}", *(f"2026-03-0{day},{row}" for day in "123" for row in rows)])


@pytest.mark.parametrize(
    ("space", "text", "error"),
    [
        (
            RANGE,
            panel("sku,price,reward", "A,50,400", "B,40,9"),
            "line 3: 'B' under 'sku' is",
        ),
        (RANGE, "ProductID,price,reward|7,50,400|8,50,9", "an agent and a file for each product"),
        (RANGE, "product,price,reward|a,50,400|b,50,9", "to `driftbandits price`"),
        (RANGE, panel("Ware,price,reward", "A,50,400", "B,40,9"), "to `driftbandits price`"),
        (ARMS, panel("arm,visits,reward", "a,4000,80", "b,1000,40"), "to `driftbandits split`"),
        (RANGE, panel("Artikel,price,reward", "A,50,400", "B,40,9"), "second series of prices"),
        (RANGE, panel("visits,price,reward", "900,50,400", "99,40,90"), "give rewards per visit"),
        (ARMS, panel("item,arm,reward", "X,a,1", "Y,a,0"), "is a second product"),
        (ARMS, panel("arm,impressions,reward", "a,4000,80", "b,1000,40"), "a row for each visit"),
        (ARMS, "arm,reward,count|a,1,80|a,0,3920", "line 2: '80' under 'count' makes the row a"),
        (ARMS, "arm,Unique visitors,reward|a,4000,80", "total over many visits"),
        (ARMS, panel("arm,Aufrufe,reward", "a,4000,80", "b,1000,40"), "total over many visits"),
        (
            ARMS,
            "Born,Sold,arm,reward|1990-1-1,2026-03-02,a,1|1991-1-1,2026-03-01,b,0",
            "'Sold'",
        ),
        (ARMS, "date,arm,reward|01/02/2026,a,1", "--day-first or --month-first"),
    ],
)
def test_rows_that_do_not_belong_together_are_refused(command, space, text, error):
    status, printed = command("live", "new", "a.json", *space, "--history", write(text))
    assert (status, Path("a.json").exists()) == (2, False)
    assert error in printed


@pytest.mark.parametrize(
    "text",
    [panel("item,arm,reward", "X,a,1", "Y,b,0"), panel("arm,visits,reward", "a,1,1", "b,1,0")],
)
def test_columns_that_change_nothing_are_passed_over(command, text):
    assert "6 past rewards" in command("live", "new", "a.json", *ARMS, "--history", write(text))[1]


def decided(command, *space):
    command("live", "new", "a.json", *space)
    command("live", "decide", "a.json", "--count", 3)
    return lambda text, *options: command("live", "feed", "a.json", write(text), *options)


def test_outcomes_are_checked_as_histories_are(command):
    feed = decided(command, *ARMS)
    assert "total over many visits" in feed("decision,visits,reward|1,40,1")[1]
    assert "second product" in feed("decision,sku,reward|1,A,1|2,B,0")[1]


def test_a_growing_sheet_can_be_fed_again(command):
    feed = decided(command, *RANGE)
    feed("decision,reward|1,5")
    report = "Rewards learnt: 1. Decisions still pending: 1. Rows passed over, as fed before: 1.\n"
    assert feed("decision,reward|1,5|2,6") == (0, report)
    status, printed = feed("decision,reward|3,7|1,5|2,9")
    assert status == 2
    assert "line 4: decision 2 already has the reward 6" in printed
    agent = agents.load("a.json")
    assert (agent.fit.count, agent.fit.mean_y, len(agent.pending())) == (2, 5.5, 1)


def test_a_price_just_outside_the_range_is_passed_over_and_said_so(command):
    past = write("price,reward|9.99,1|20,2")
    status, printed = command("live", "new", "b.json", *RANGE, "--history", past)
    assert (status, "and 1 past" in printed, "Passed over 1 reward" in printed) == (0, True, True)
    status, printed = decided(command, *RANGE)("decision,price,reward|1,9.99,1|2,20,2")
    assert (status, "Passed over 1 reward" in printed) == (0, True)
    assert "learnt: 1. Decisions still pending: 1." in printed


def test_a_stated_encoding(command):
    new = "live", "new", "a.json", "--arm", "grün", "--agent", "thompson", "--history", "t.csv"
    write("arm,reward|grün,1", "cp1252")
    assert "--encoding cp1252" in command(*new)[1]
    assert "1 past" in command(*new, "--encoding", "cp1252")[1]
    command("live", "decide", "a.json")
    write("decision,arm,reward|2,grün,1", "utf-16")
    assert "learnt: 1" in command("live", "feed", "a.json", "t.csv", "--encoding", "utf-16")[1]


def test_feed_takes_what_decide_wrote_through_a_windows_pipe(command):
    names = ["grün", "β", "日本", "a;b|c", "1,5", "NA", "#2", "'x", "-", "arm", '"']
    arms = [part for name in names for part in ("--arm", name)]
    command("live", "new", "a.json", *arms, "--agent", "random", "--seed", 0)
    printed = subprocess.check_output(
        [sys.executable, "-m", "evaluation", "live", "decide", "a.json", "--count", "99"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)},
    )
    header, *lines = printed.decode().splitlines()
    assert len({arm for _, arm, _ in csv.reader(lines)}) == len(names)
    Path("t.csv").write_text(f"{header},reward\n" + "".join(f"{x},1\n" for x in lines), "utf-8")
    assert "learnt: 99." in command("live", "feed", "a.json", "t.csv")[1]


def test_any_history_gives_its_true_order_or_names_the_cause(command):
    refusals = []
    for seed in range(80):
        rng = np.random.default_rng(seed)
        prices = rng.uniform(10, 60, ROWS).round(2)
        columns = {"price": prices, "reward": rng.integers(999, size=ROWS)}
        Path("t.csv").write_text(written(rng, columns, spoil=seed % 2), "utf-8")
        try:
            assert history("t.csv") == prices.tolist()
        except ValueError as error:
            refusals.append((seed % 2, str(error)))
    assert all("t.csv, line" in text for _, text in refusals)
    assert all(spoilt or "--day-first" in text for spoilt, text in refusals)
