"""`ForEx-v0`: the formats, the bets, and that nothing depends on a later rate."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import agents
from bandit_envs.files.source import Source
from bandit_envs.forex.env import ForExEnv
from bandit_envs.forex.rates import read_rates
from tests.problems import play

RATES = [1.3012, 1.3020, 1.2990, 1.2991, 1.3100, 1.3105]
DAYS = [datetime(2024, 1, 10) + timedelta(days=day) for day in range(len(RATES))]


def plain(rates):
    return "rate\n" + "\n".join(map(str, rates))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,USD,CYP,", "{t:%Y-%m-%d},{r},N/A,"),
        ("", "{t:%Y%m%d %H%M%S};1.1;1.4;1.0;{r};0"),
        ("", "{t:%Y%m%d %H%M%S}660,{bid},{ask},0"),
        ("", "{t:%Y.%m.%d,%H:%M},1.1,1.4,1.0,{r},0"),
        ("Gmt time,Open,High,Low,Close,Volume", "{t:%d.%m.%Y %H:%M:%S}.000,1.1,1.4,1.0,{r},7"),
        ("Local time,Ask,Bid,AskVolume,BidVolume", "{t:%d.%m.%Y %X}.120 GMT+0300,{ask},{bid},1,2"),
        ("", "{t:%Y.%m.%d},1.1,1.4,1.0,{r},61012,0"),
        ("", "{t:%Y.%m.%d,%H:%M},{bid},{ask}"),
        ("", "EUR/USD,{t:%Y%m%d %X}.120,{bid},{ask}"),
        ("DATE,DEXUSEU", "{t:%Y-%m-%d},{r}\n{t:%Y-%m-%d},."),
        ("Price,Close,High,Low,Volume\nTicker,X,X,X,X\nDate,,,,", "{t:%Y-%m-%d},{r},1.4,1.0,0"),
        ("Date,Close,Open\n,X,X", "{t:%Y-%m-%d},{r},1.4"),
        ("Ticker,X,X\nPrice,Open,Close\nDate,,", "{t:%Y-%m-%d},1.4,{r}"),
        ("<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>", "{t:%Y.%m.%d\t%X}.051\t{bid}\t{ask}\t"),
        ("<DATE>,<TIME>,<LAST>,<BID>,<ASK>", "20240110,{t:%d}3000,0.000,{bid},{ask}"),
        ("Trade date,Time,EURUSD,Tick volume", "{t:%Y-%m-%d},{t:%w}:00,{r},7"),
        ("Year,Month,Day,Rate", "{later.year},{later.month},{later.day},{r}"),
        ("Tag,EURUSD", "453{t:%d},{r}"),
        ("date,base,quote,rate", "{t:%F} 9:00,EUR,USD,{r}\n{t:%F} 9:00,EUR,DKK,7.46"),
        ("Kurse\n\nKurs;Datum", "{comma};{t:%d.%m.%y}"),
        ("date,currency,rate", "{t:%m/%d/%Y},usd,{r}\n{t:%m/%d/%Y},DKK,7.46"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_formats_give_the_same_moves(saved, header, row, order):
    rows = [
        row.format(
            t=t,
            later=t + timedelta(days=354),
            r=r,
            bid=r - 0.01,
            ask=r + 0.01,
            comma=str(r).replace(".", ","),
        )
        for t, r in zip(DAYS, RATES, strict=True)
    ]
    [moves] = ForExEnv(saved("\n".join([header, *rows[::order]]))).moves.values()
    np.testing.assert_allclose(moves, np.abs(np.log(np.divide(RATES[1:], RATES[:-1]))))


def rates_of(path):
    return {
        name: rates.tolist() for name, rates in read_rates(Source.of(path), *[None] * 3).items()
    }


def test_a_tick_may_give_only_the_side_that_moved(saved):
    path = saved("time,bid,ask\n23:59:58,100,\n23:59:59,,102\n00:00:00,101,\n00:00:01,,\n0:01,,104")
    assert rates_of(path) == {"bid and ask": [101, 101.5, 102.5]}


def test_yfinance_gives_the_close_of_each_ticker(saved):
    header = "Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n"
    path = saved(header + "2024-01-01,1.5,7.5,1,7\n2024-01-02,1.25,7.25,1,7\n")
    assert rates_of(path) == {"A": [1.5, 1.25], "B": [7.5, 7.25]}


def test_bets_by_hand(saved):
    # Moves of 1% and 3% put the edge at 2%. The closed market makes no step.
    rates = np.exp(np.cumsum([0, 0.01, -0.03, 0.025, 0, -0.015, -0.05]))
    env = ForExEnv(saved(plain(rates)), horizon=99)
    env.reset(seed=0)
    steps = [env.step(1) for _ in range(env.horizon)]
    assert [(reward, info["regret"]) for _, reward, _, _, info in steps] == [(1, 0), (0, 1), (1, 0)]
    assert env.diagnostics()["fixed_arm_regret"] == 1
    assert "allow only 3 steps" in env.note


def test_later_rates_change_nothing(saved):
    moves = np.random.default_rng(0).normal(0, 0.01, 2000)

    def rewards(scale):
        rates = np.exp(np.cumsum(moves * np.where(np.arange(2000) < 1000, 1, scale)))
        env = ForExEnv(saved(plain(rates)), n_arms=3, horizon=2000)
        env.reset(seed=0)
        return [env.step(0)[1] for _ in range(env.horizon)]

    calm, wild = rewards(1), rewards(9)
    assert calm[:749] == wild[:749]
    assert sum(calm[749:]) > 3 * sum(wild[749:])


def test_runs_differ_and_adapting_beats_the_best_fixed_bet():
    env, worlds, gains = ForExEnv(), set(), []
    for seed in range(12):
        _, regret = play(agents.make("np-global-cts", env.action_space, seed), env, seed=seed)
        worlds.add((env.series, env.first_move))
        gains.append(env.diagnostics()["fixed_arm_regret"] - regret)
    assert len(worlds) == 12
    assert np.mean(gains) > 50


def test_choosing_a_series_and_thinning_it():
    daily, weekly = ForExEnv(column="chf"), ForExEnv(column="CHF", every=5)
    assert list(daily.moves) == ["CHF"]
    assert len(daily.moves["CHF"]) / len(weekly.moves["CHF"]) == pytest.approx(5, rel=0.03)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,rate\n", "holds no rates"),
        (plain([1.5, 1.6]), "has 1 moves"),
        (plain([1.5, 0, 1.6]), "line 3: '0' under 'rate' is not a rate"),
        ("date,rate\n2024-01-01,1.5\n2024-01-01,1.6\n", "line 3: .* comes twice"),
        ("date,rate\n01/02/2024,1.5\n01/03/2024,1.6\n", "day_first"),
        ("1,2,3\n4,5,6\n", "needs a header"),
        ("1.31,1.32\n1.21,1.22\n", "needs a header"),
        ("2024-01-01,1.2,1.3,1.1,1.4,9\n2024-01-02,1.2,1.3,1.1,1.4,8\n", "needs a header"),
        ("date,low,high,close\n2024-01-01,1.1,1.3,5000\n", "not between the low and the high"),
        ("date,bid,ask\n2024-01-01,1.1,5000\n", "bids that are far from the asks"),
        ("Umsatz\n" + "6100\n7400\n5200\n" * 5, "'Umsatz' in t.csv does not look like a rate"),
        (plain([1.1, 150.2] * 9), "does not look like a rate"),
        ("time,Bank,rate\n9:00,a,1.1\n9:00,b,1.2\n9:01,a,1.1\n9:01,b,1.3\n", "for each 'Bank'"),
    ],
)
def test_messages_name_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        ForExEnv(saved(text))
