"""The tools that check the claims in an agent's reply against stored evidence."""
