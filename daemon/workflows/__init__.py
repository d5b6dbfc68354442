"""One workflow for each tool. Each reads like the user's story, and talks only to actors."""
