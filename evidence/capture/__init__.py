"""What a run is asked to do in a page, and what it captures there."""
