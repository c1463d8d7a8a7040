"""Agents that choose among arms."""
