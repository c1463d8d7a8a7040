"""Choose `demand-tracker`'s priors on drawn shops, none of which is in the suite.

    python -m benchmarks.shop_priors --pairs 1500

Each step plays one shop under two opposite random changes to all the priors, and moves them towards
the better (simultaneous perturbation). It prints the mean of the later steps.
"""

import argparse
from typing import Any

import numpy as np

from agents.shop.tracker.priors import Pooled, Priors
from agents.shop.tracker.tracker import DemandTracker
from bandit_envs.shop.curves import SHAPES
from bandit_envs.shop.env import CatalogueEnv

SCALED = """elasticity.shop elasticity.own category spread_doubt bend.shop bend.own
coupling.shop coupling.own shared_coupling.shop shared_coupling.own confounding.own season
shock_persistence category_shock level_drift elasticity_drift shared_drift adaptation jump
jump_elasticity usual_price_memory payback patience probe_periods peer_weight largest_probe
dispersion promo_elasticity.shop""".split()  # noqa: SIM905
SHIFTED = ["bend.mean", "coupling.mean", "shared_coupling.mean"]
FIRST_SEED = 10_000
CHANGE, RATE = 0.25, 0.06


def drawn_shop(rng: np.random.Generator) -> dict[str, Any]:
    """The arguments of a `CatalogueEnv`."""

    def between(low: float, high: float, chance: float = 1) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))) * (rng.random() < chance))

    weekly, right = rng.random(2) < (0.15, 0.1)
    slowest = between(0.4, 30) * (7 if weekly else 1)
    moving = {
        "mispricing": between(0.1, 0.3),
        "overpricing": rng.normal(0, 0.07),
        "pricing": "markup" if rng.random() < 0.3 else "near-best",
        "wander": between(0.04, 0.15, 0.7),
        "jumps": between(0.3, 2, 0.5),
        "sensitivity": between(0.05, 0.25, 0.5),
        "cost_changes": between(0.5, 3, 0.7),
    }
    still = dict.fromkeys(("mispricing", "wander", "jumps", "sensitivity", "cost_changes"), 0)
    return (still if right else moving) | {
        "products": round(between(12, 100)),
        "categories": round(between(1, 8)),
        "period": "week" if weekly else "day",
        "history": 52 if weekly else round(between(60, 200)),
        "horizon": 78 if weekly else round(between(150, 365)),
        "curve": str(rng.choice(["mixed", "power", *SHAPES])),
        "units": (slowest, slowest * between(3, 20)),
        "dispersion": between(0.1, 0.35),
        "elasticity": between(1.8, 3.3),
        "season": between(0.08, 0.3, 0.8),
        "season_pricing": between(0.1, 0.4, 0.15),
        "traffic": between(0.05, 0.2),
        "popularity": between(0.08, 0.4, 0.8),
        "together": rng.uniform(0, 0.8),
        "promotions": between(0.03, 0.15, 0.6),
    }


def changed(steps: np.ndarray) -> Priors:
    priors = Priors()
    for name, step in zip(SCALED + SHIFTED, steps.tolist(), strict=True):
        field, _, part = name.partition(".")
        whole = getattr(priors, field)
        value = getattr(whole, part) if part else whole
        value = value * float(np.exp(step)) if name in SCALED else value + step / 2
        new: Any = Pooled(**whole._asdict() | {part: value}) if part else value
        priors = priors._replace(**{field: new})
    return priors


def loss(shop: dict[str, Any], priors: Priors, seed: int) -> float:
    """The logarithm of the percent of profit lost, plus a little so that easy shops count less."""
    env = CatalogueEnv(**shop)
    agent = DemandTracker(env.action_space, seed, observation_space=env.observation_space)
    agent.priors = priors
    observation, _ = env.reset(seed=seed)
    lost = possible = 0.0
    for _ in range(env.horizon):
        observation, _, _, _, info = env.step(agent.act(observation))
        lost, possible = lost + info["regret"], possible + info["best_reward"]
    return float(np.log(0.3 + 100 * lost / possible))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1500)
    rng, path = np.random.default_rng(FIRST_SEED), [np.zeros(len(SCALED + SHIFTED))]
    for pair in range(1, parser.parse_args().pairs + 1):
        shop, change = drawn_shop(rng), CHANGE * rng.choice([-1, 1], len(path[0]))
        up, down = (loss(shop, changed(path[-1] + c), FIRST_SEED + pair) for c in (change, -change))
        path.append(path[-1] - RATE * np.clip(up - down, -0.4, 0.4) * change / CHANGE)
        if pair % 250 == 0:
            print(pair, changed(np.mean(path[pair * 2 // 3 :], axis=0)), flush=True)


if __name__ == "__main__":
    main()
