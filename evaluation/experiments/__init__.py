"""Experiments as data: TOML files, the suites, and sweeps."""
