"""The model for a shared level that dwarfs the noise. It compares successive rewards."""
