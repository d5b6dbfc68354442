"""What may be reached: URL and address policy, the pinned transport and the Chromium jail."""
