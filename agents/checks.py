"""The checks that the author of an agent needs for its parameters."""

from bandit_core.checks import choice, flag, integer, number

__all__ = ["choice", "flag", "integer", "number"]
