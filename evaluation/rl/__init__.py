"""Stable-Baselines3's algorithms as entrants. PyTorch is imported only when one is built."""
