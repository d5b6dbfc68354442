"""DNS pinning: one lookup for each host in a run, and only public answers."""
