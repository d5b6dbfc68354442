"""Whether a later run proves that an earlier finding is fixed: by its rule, or by a saved test."""
