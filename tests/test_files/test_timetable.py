"""`PiecewiseBernoulli-v0` from a CSV of time by arm."""

import pytest

from bandit_envs.arms.piecewise import PiecewiseBernoulliEnv

MEANS = [[0.1, 0.25], [0.5, 0.2], [0.1, 0.9]]


@pytest.mark.parametrize(
    "text",
    [
        "step,a,b\n0,0.1,0.25\n1000,0.5,0.2\n2500,0.1,0.9\n",
        "Means\n\nA;B;Time;Remark\n10%;25%;1;\n10%;90%;2501;sale\n50%;20%;1001;\n",
        "Schritt;a;b\n0;0,1;0,25\n1000;0,5;0,2\n2500;0,1;0,9\n",
        "t;0;1\n0;0,1;0,25\n1.000;0,5;0,2\n2.500;0,1;0,9\n",
        "0,0.1,0.25\n1000,0.5,0.2\n2500,0.1,0.9\n",
        ",0,1\n0,0.1,0.25\n1000,0.5,0.2\n2500,0.1,0.9\n",
        ",step,a,b\n0,0,0.1,0.25\n1,1000,0.5,0.2\n2,2500,0.1,0.9\n",
        "step,a,b,Total\n0,0.1,0.25,0.35\n1000,0.5,0.2,0.7\n2500,0.1,0.9,1\n",
        "arm,step,mean\na,0,.1\na,1000,.5\na,2500,.1\nb,0,.25\nb,1000,.2\nb,2500,.9\n",
    ],
)
def test_spellings_of_one_table_of_steps(saved, text):
    env = PiecewiseBernoulliEnv(file=saved(text))
    assert (env.table.tolist(), env.starts.tolist(), env.horizon) == (MEANS, [0, 1000, 2500], 4000)


@pytest.mark.parametrize(
    ("name", "times", "starts"),
    [
        ("date", ["2024-01-30", "2024-02-01", "2024-02-05"], [0, 20, 60]),
        ("Datum", ["30.01.2024", "01.02.2024", "05.02.2024"], [0, 20, 60]),
        ("date", ["20240130", "20240201", "20240205"], [0, 20, 60]),
        ("time", ["23:00", "01:00", "05:00"], [0, 20, 60]),
        ("hour", [23, 1, 5], [0, 20, 60]),
        ("Sold on,time", ["2024-01-01,23:00", "2024-01-02,01:00", "2024-01-02,05:00"], [0, 20, 60]),
        ("year,month", ["2023,12", "2024,1", "2024,3"], [0, 20, 60]),
        ("week", [1, 3, 7], [0, 20, 60]),
        ("day", ["Mon", "Tue", "Wed"], [0, 33, 66]),
    ],
)
def test_other_times_are_stretched_over_the_horizon(saved, name, times, starts):
    rows = "".join(f"{time},{a},{b}\n" for time, (a, b) in zip(times, MEANS, strict=True))
    env = PiecewiseBernoulliEnv(file=saved(f"{name},red,blue\n{rows}"), horizon=100)
    assert (env.arms, env.table.tolist(), env.starts.tolist()) == (["red", "blue"], MEANS, starts)


def test_each_arms_times_of_day_pass_midnight(saved):
    text = "arm,time,mean\na,23:00,.1\na,01:00,.5\nb,23:00,.25\nb,01:00,.2\n"
    assert PiecewiseBernoulliEnv(file=saved(text)).table.tolist() == MEANS[:2]


def test_gaussian_means_may_be_any_numbers(saved):
    path = saved("a,b\n12.5,-3\n7,40\n")
    assert PiecewiseBernoulliEnv(file=path, noise=1).table.tolist() == [[12.5, -3], [7, 40]]
    with pytest.raises(ValueError, match=r"line 2: '12\.5' under 'a' must be from 0 to 1"):
        PiecewiseBernoulliEnv(file=path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step,a,b\n", "no rows"),
        ("step,a\n0,0.5\n", "two or more arms"),
        ("step,a,b\n0,0.1,0.2\n0,0.3,0.4\n", "line 3: '0' under 'step' comes twice"),
        ("step,a,b\n50,0.1,0.2\n", "line 2: .* from 0 or 1"),
        ("step,a,b\n0,0.1,\n", "line 2: the empty cell under 'b'"),
        ("day,a,b\nMon,0.1,0.2\nTotal,0.1,0.2\n", "line 3: 'Total'"),
        ("step,a,b,visits\n0,0,1,40\n", "line 2: '40' under 'visits' counts visits"),
        ("0,1\n0.1,0.2\n", "line 1: could be a header"),
        ("arm,0,100\na,0.1,0.2\nb,0.3,0.4\n", "needs a column named 'mean'"),
        ("step,arm,mean\n0,a,0.1\n0,b,0.2\n5,a,0.3\n", "each arm at each time"),
    ],
)
def test_messages_name_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        PiecewiseBernoulliEnv(file=saved(text))
