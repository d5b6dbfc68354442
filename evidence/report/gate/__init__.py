"""What a report says of a run's gates."""
