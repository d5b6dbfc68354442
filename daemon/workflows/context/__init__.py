"""Independent AI answers: asking, reading their sources, checking, and the competitors."""
