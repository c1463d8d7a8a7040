"""Gymnasium environments for bandit problems whose best action keeps moving.

Importing the package registers them: `gym.make("DriftingPrice-v0")`.
"""

from bandit_envs.registry import names, register

__all__ = ["names", "register"]
