"""DNS pinning: each host is looked up once in a run, and only public answers are accepted."""
