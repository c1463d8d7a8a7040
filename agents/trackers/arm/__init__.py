"""`arm-tracker` and its parts. docs/arm-tracker.md has the equations."""
