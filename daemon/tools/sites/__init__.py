"""What is remembered of sites, and following a site whose folder has moved."""
