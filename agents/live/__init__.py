"""An agent in real use: rewards that come late or in batches, and its state in a file."""
