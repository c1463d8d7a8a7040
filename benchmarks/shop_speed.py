"""The time and memory of `price`, on tables from `Catalogue-v0`.

python -m benchmarks.shop_speed 5000 730
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import driftbandits
from bandit_envs.shop.env import CatalogueEnv
from benchmarks.shop_sample import sales_of

BLOCK = 2500
"""The products that are written at once."""


def write(path: Path, products: int, days: int) -> None:
    for first in range(0, products, BLOCK):
        n = min(BLOCK, products - first)
        observation = CatalogueEnv(n, 20, history=days).reset(seed=first)[0]
        sales = sales_of(observation, [f"p{first + k}" for k in range(n)])
        sales.round({"price": 2, "cost": 2}).to_csv(path, mode="a", header=not first, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("products", type=int)
    parser.add_argument("days", type=int)
    options = parser.parse_args()
    sales, taken = sales_of(CatalogueEnv(100, history=365).reset(seed=0)[0]), []
    for _ in range(6):
        start = time.process_time()
        driftbandits.price(sales)
        taken.append(time.process_time() - start)
    print(f"100 × 365 from a DataFrame: {sorted(taken)[3]:.3f} CPU-seconds")
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "sales.csv"), options.products, options.days)
        command = [sys.executable, "-m", "driftbandits", "price", str(path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{options.products:,} × {options.days} from CSV: {used.ru_utime + used.ru_stime:.1f} "
        f"CPU-seconds, {used.ru_maxrss / 1e6:.2f} GB"
    )


if __name__ == "__main__":
    main()
