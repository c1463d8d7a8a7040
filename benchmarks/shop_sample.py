"""Sales tables from `Catalogue-v0`. As a program, it writes the package's sample.

python -m benchmarks.shop_sample
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bandit_envs.shop.books import FIELDS
from bandit_envs.shop.env import CatalogueEnv
from driftbandits.pricing.api import SAMPLE

SHELVES = {
    "coffee": ["espresso beans", "filter blend", "decaf", "cold brew"],
    "tea": ["assam", "sencha", "earl grey", "rooibos"],
    "kitchen": ["mug", "teapot", "grinder", "paper filters"],
}


def sales_of(observation: Mapping[str, np.ndarray], names: Sequence[str] = ()) -> pd.DataFrame:
    """The history in an observation. Without `names`, products are named by their places."""
    periods, n = observation["price"].shape
    return pd.DataFrame(
        {
            "date": np.repeat(observation["day"][:-1].astype("M8[D]"), n),
            "product": np.tile(np.array(names or [f"p{k:05}" for k in range(n)], object), periods),
            "category": np.tile(observation["category"], periods),
            **{name: observation[name].ravel() for name in FIELDS},
        }
    )


def main() -> None:
    """Four months at fixed prices, and then six weeks in which they were tested."""
    env = CatalogueEnv(12, 3, history=160, units=(8, 60), dispersion=0.15, mispricing=0.1)
    observation, rng = env.reset(seed=1)[0], np.random.default_rng(0)
    today = observation["price"][-1]
    for day in range(42):
        observation = env.step(today * (1 + rng.choice([-0.05, 0.05], 12) * (day < 41)))[0]
    sales = sales_of(observation, [name for shelf in SHELVES.values() for name in shelf])
    sales["category"] = np.array(list(SHELVES))[sales["category"]]
    with SAMPLE.open("w", encoding="utf-8", newline="") as out:
        sales.round({"price": 2, "cost": 2}).to_csv(
            out, index=False, float_format="%g", lineterminator="\n"
        )


if __name__ == "__main__":
    main()
