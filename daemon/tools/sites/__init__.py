"""The tools that list sites, keep their memory, and relink a site whose folder has moved."""
