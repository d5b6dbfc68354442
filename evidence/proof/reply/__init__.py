"""Finding the claims in an agent's reply."""
