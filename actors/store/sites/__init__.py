"""Each site's memory and saved tests, which are stored in one file for each site."""
