"""`demand-tracker`."""
