"""A shop: a catalogue of products, with a price for each of them in each period."""
