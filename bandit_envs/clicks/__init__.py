"""Replay of logged clicks."""
