"""Problems of choosing among arms."""
