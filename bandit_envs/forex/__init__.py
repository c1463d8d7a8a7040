"""A bandit on real exchange rates."""
