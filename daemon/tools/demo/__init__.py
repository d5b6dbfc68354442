"""`evident_demo`, and the fictional site that it reviews."""
