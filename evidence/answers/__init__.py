"""What AI models say about a site, checked against their sources, the site and its competitors."""
