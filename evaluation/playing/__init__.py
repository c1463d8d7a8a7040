"""What happens inside a worker: playing runs and counting their results."""
