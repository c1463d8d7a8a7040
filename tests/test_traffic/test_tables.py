"""`split` on tables as analytics tools export them."""

import numpy as np
import pandas as pd
import pytest

from driftbandits import split
from tests.splits import steady, table

CLEAN = table(steady(0.05, 0.06, 0.055, days=14), np.random.default_rng(0).poisson(1200, (14, 3)))
COUNTS = ["visits", "conversions"]


def running(results):
    return results.assign(**results.groupby("arm")[COUNTS].cumsum())


def by_visit(results):
    rows = results.loc[results.index.repeat(results["visits"])]
    place = rows.groupby(level=0).cumcount()
    moments = rows["date"] + pd.to_timedelta(place * 7919 % 86_400, "s")
    return pd.DataFrame(
        {"timestamp": moments, "variant": rows["arm"], "converted": place < rows["conversions"]}
    )


def in_two_parts(results, **second):
    half = results[COUNTS] // 2
    return pd.concat(
        [results.assign(**half), results.assign(**results[COUNTS] - half).assign(**second)]
    )


def by_outcome(results):
    won = results.assign(visits=results["conversions"], conversions=1)
    lost = results.assign(visits=results["visits"] - results["conversions"], conversions=0)
    return pd.concat([won, lost]).rename(columns={"visits": "count", "conversions": "converted"})


FORMS = {
    "ads": CLEAN.set_axis(["Day", "Variant name", "Impressions", "Clicks"], axis=1),
    "sessions": CLEAN.set_axis(["week_start", "variation_id", "total_sessions", "orders"], axis=1),
    "clicks as visits": CLEAN.rename(columns={"visits": "clicks"}),
    "a rate beside": CLEAN.assign(**{"Conversions (%)": 5.0, "conversion rate": 0.05}),
    "shuffled": CLEAN.sample(frac=1, random_state=0),
    "numbered": CLEAN.assign(date=CLEAN.index // 3).rename(columns={"date": "period"}),
    "labelled": CLEAN.assign(date=[f"Day {1 + row // 3}" for row in CLEAN.index]),
    "date and hour": CLEAN.assign(date=CLEAN["date"].dt.strftime("%Y%m%d09").astype(int)).rename(
        columns={"date": "dateHour"}
    ),
    "unix": CLEAN.assign(date=1_767_571_200_000 + CLEAN.index // 3 * 86_400_000),
    "cumulative": running(CLEAN),
    "named cumulative": running(CLEAN).set_axis(
        ["date", "arm", "cum_visits", "cumConversions"], axis=1
    ),
    "by visit": by_visit(CLEAN),
    "by outcome": by_outcome(CLEAN),
    "by hour": in_two_parts(CLEAN.assign(hour=9), hour=15),
    "by device": in_two_parts(CLEAN.assign(device="phone"), device="desk"),
    "total row": pd.concat([CLEAN, CLEAN[COUNTS].sum().to_frame().T.assign(arm="Total")]),
    "letter case": CLEAN.assign(arm=CLEAN["arm"].where(CLEAN.index < 30, CLEAN["arm"].str.lower())),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_form_gives_the_same_weights(form):
    pd.testing.assert_frame_equal(split(FORMS[form]), split(CLEAN))


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    rows = [
        f"{d:%d.%m.%Y};00{ord(a) - 64};{v // 1000}.{v % 1000:03};{c}"
        for d, a, v, c in CLEAN.to_numpy()
    ]
    path = tmp_path / "export.csv"
    path.write_text(
        "\n".join(["# Banner test", "", "Date;Variant;Sessions;Key events", *rows, ";;;"])
    )
    pd.testing.assert_frame_equal(split(path), split(CLEAN).assign(arm=["001", "002", "003"]))


def test_weeks_and_missing_days_leave_the_best_arm_ahead():
    results = table(steady(0.04, 0.05, days=70))
    weeks = results.groupby([pd.Grouper(key="date", freq="W"), "arm"]).sum()
    for form in (weeks, results[results.index % 7 > 2]):
        assert split(form)["weight"][1] > 0.95


def test_hours_stay_apart_where_the_weights_changed_within_days():
    """B is better at all hours, but A gets the traffic of the good ones."""
    day = table(steady(0.08, 0.1), [9000, 1000]).assign(hour=12)
    night = table(steady(0.02, 0.025), [1000, 9000]).assign(hour=23)
    assert split(pd.concat([day, night]))["weight"][1] > 0.95


def test_cumulative_counts_are_never_taken_silently(caplog):
    for days in (2, 3, 14):
        caplog.clear()
        split(running(CLEAN)[: 3 * days])
        assert "cumulative=True" in caplog.text
    growing = table(
        steady(0.05, 0.06, days=10), (20_000 * 1.3 ** np.arange(10)).astype(int)[:, None]
    )
    with pytest.raises(ValueError, match="cumulative=True or cumulative=False"):
        split(growing)
    assert split(growing, cumulative=False)["rate"][1] == pytest.approx(0.06, rel=0.02)
    with pytest.raises(ValueError, match=r"row 3: .* is not cumulative"):
        split(
            table(steady(0.05, 0.06, days=2), [[900], [300]]).set_axis([1, 2, 3, 4]),
            cumulative=True,
        )


def test_revenue_is_maximised_unless_conversions_are_asked_for():
    results = table(steady(0.05, 0.04))
    results["revenue"] = results["conversions"] * np.tile([20, 40], 20)
    assert split(results)["rate"].tolist() == pytest.approx([1.0, 1.6], rel=0.05)
    assert split(results.drop(columns="conversions"))["weight"][1] > 0.95
    assert split(results, metric="conversions")["weight"][0] > 0.95
    in_cents = split(results.assign(revenue=100 * results["revenue"]))
    assert in_cents["weight"].tolist() == pytest.approx(split(results)["weight"].tolist())


def changed(column, value):
    return CLEAN.assign(**{column: CLEAN[column].astype(object).where(CLEAN.index != 7, value)})


@pytest.mark.parametrize(
    ("results", "error"),
    [
        (
            changed("conversions", 5000),
            "row 7: '5000' under 'conversions' is more conversions than visits",
        ),
        (changed("visits", -1), "row 7: .* is negative"),
        (changed("visits", "many"), "row 7: 'many' under 'visits' is not a number"),
        (changed("conversions", None), "row 7: .* is missing"),
        (changed("arm", None), "row 7: .* needs a name"),
        (changed("date", "soon"), "row 7: 'soon' under 'date' is not a date"),
        (pd.concat([CLEAN, CLEAN[6:7]], ignore_index=True), "row 42: .* a copy of an earlier row"),
        (CLEAN.assign(experiment=CLEAN.index // 21), "row 21: .* is a second experiment"),
        (CLEAN.drop(columns="visits"), "needs a column for the visits"),
        (CLEAN.drop(columns="date"), "needs a column for the date"),
        (CLEAN.drop(columns="conversions"), "needs a column for the conversions"),
        (CLEAN.rename(columns={"arm": "colour"}), "needs a column for the arm"),
        (CLEAN.loc[[0] * 3000].assign(arm=range(3000)), "the limit is 2,000"),
        (CLEAN[:0], "list the arms"),
    ],
)
def test_bad_input_names_its_cause(results, error):
    with pytest.raises(ValueError, match=error):
        split(results)
