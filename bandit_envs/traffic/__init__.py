"""Traffic that is split among arms, a day at a time."""
