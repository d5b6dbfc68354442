"""What verifier models are shown of a finding or a turn, and what they say."""
