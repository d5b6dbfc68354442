"""What is remembered of a site between runs."""
