"""Problems of setting a price."""
