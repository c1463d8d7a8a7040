"""Lock-in Feedback, and the parts that Berens (2016) adds to it."""
