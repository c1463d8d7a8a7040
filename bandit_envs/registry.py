"""The environments' ids. Importing this registers them with Gymnasium."""

import gymnasium as gym

ENVIRONMENTS = {
    "DriftingPrice-v0": "prices.drifting:DriftingPriceEnv",
    "StaticPrice-v0": "prices.drifting:StaticPriceEnv",
    "DriftingPriceDiscrete-v0": "prices.drifting:DriftingPriceDiscreteEnv",
    "RandomPrice-v0": "prices.drawn:RandomPriceEnv",
    "SwitchingBernoulli-v0": "arms.drifting:SwitchingBernoulliEnv",
    "PerArmSwitchingBernoulli-v0": "arms.drifting:PerArmSwitchingBernoulliEnv",
    "DriftingArms-v0": "arms.drifting:DriftingArmsEnv",
    "RandomArms-v0": "arms.drawn:RandomArmsEnv",
    "PiecewiseBernoulli-v0": "arms.piecewise:PiecewiseBernoulliEnv",
    "PascalStyle-v0": "arms.pascal:PascalStyleEnv",
    "ForEx-v0": "forex.env:ForExEnv",
    "ClickLog-v0": "clicks.replay:ClickLogEnv",
}


def names() -> list[str]:
    """The ids that `gym.make` knows from this package."""
    return list(ENVIRONMENTS)


for env_id, place in ENVIRONMENTS.items():
    # The environments check their own order of calls and end their own episodes, so they need none
    # of the wrappers that gym.make would add to every step.
    gym.register(
        env_id,
        entry_point=f"bandit_envs.{place}",
        vector_entry_point=f"bandit_envs.vector:{env_id}",
        order_enforce=False,
        disable_env_checker=True,
    )
