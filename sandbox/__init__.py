"""The network boundary: URL and address policy, the pinned transport and the Chromium jail."""
