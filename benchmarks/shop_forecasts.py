"""Next-period forecasts of a real sales table, against a log-log regression for each product.

    python -m benchmarks.shop_forecasts orange-juice.csv.gz --covariate coupon

For each of the last periods, `driftbandits.price` sees only the earlier ones, and a plan that fixes
the prices that were then charged. The regression has the same columns, and is refitted as often.
"""

import argparse

import numpy as np
import pandas as pd

import driftbandits
from benchmarks.rivals import show


def regression(past: pd.DataFrame, coming: pd.DataFrame, columns: list[str]) -> pd.Series:
    """Log units by least squares on log price and the columns."""

    def terms(rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([np.ones(len(rows)), np.log(rows["price"]), rows[columns]])

    fits = {
        product: np.linalg.lstsq(terms(rows), np.log(rows["units"]))[0]
        for product, rows in past.groupby("product")
    }
    return np.exp((terms(coming) * [fits[product] for product in coming["product"]]).sum(axis=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sales")
    parser.add_argument("--covariate", action="append", default=[])
    parser.add_argument("--periods", type=int, default=26)
    options = parser.parse_args()
    sales, extra, parts = pd.read_csv(options.sales), options.covariate, []
    for date in np.unique(sales["date"])[-options.periods :]:
        past, coming = sales[sales["date"] < date], sales[sales["date"] == date]
        plan = coming.assign(low=coming["price"], high=coming["price"], cost=0.0).drop(
            columns="price"
        )
        ours = driftbandits.price(past, plan, max_change=None, covariates=extra)["expected_units"]
        theirs = regression(past, coming, ["promo", *extra])
        parts.append(coming.assign(ours=ours.to_numpy(), theirs=theirs))
    scored = pd.concat(parts)
    show("Forecast", "RMSE of log units", "Absolute error, % of units", "Products where it wins")
    show(*["---"] * 4)
    errors = np.log(scored[["ours", "theirs"]].div(scored["units"], axis=0)) ** 2
    winners = errors.groupby(scored["product"]).mean().idxmin(axis=1)
    for column, label in (("ours", "`demand-tracker`"), ("theirs", "log-log regression")):
        missed = 100 * (scored[column] - scored["units"]).abs().sum() / scored["units"].sum()
        rmse = errors[column].mean(skipna=False) ** 0.5
        show(label, f"{rmse:.3f}", f"{missed:.1f}", str((winners == column).sum()))
    prices = driftbandits.price(sales, covariates=extra)
    print("\nPrices below cost:", (prices["price"] < prices["cost"]).sum(), "of", len(prices))
    print(
        "Elasticities:", prices["elasticity"].quantile([0, 0.05, 0.5, 0.95, 1]).round(2).to_dict()
    )


if __name__ == "__main__":
    main()
