"""Agents that set a price."""
