"""All HTTP reading that needs no browser."""
