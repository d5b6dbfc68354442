"""What a run's report, exports and terminal output say, and the copy that a client may see."""
