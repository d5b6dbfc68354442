"""What a run's report and exports say, and the copy that a client may see."""
