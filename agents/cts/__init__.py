"""Changepoint Thompson Sampling (Mellor and Shapiro, 2013)."""
