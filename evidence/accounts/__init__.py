"""What runs cost, how good they were, and what they touched."""
