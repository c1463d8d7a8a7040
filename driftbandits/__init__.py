"""What a practitioner calls: the command line, and the sheets of a live agent."""
