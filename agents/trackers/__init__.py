"""The two agents that need no tuning."""
