"""`split-tracker`. docs/split-tracker.md describes the model."""
