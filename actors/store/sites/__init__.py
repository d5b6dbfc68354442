"""Each site's memory and saved tests, which are one file."""
