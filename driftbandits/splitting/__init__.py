"""Weights for a traffic split, from a table of totals."""
