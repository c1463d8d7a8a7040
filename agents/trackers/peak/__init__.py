"""`peak-tracker`: a switching Kalman filter on the whole profit curve. See docs/peak-tracker.md."""
