"""The fetcher, which does all the HTTP reading that needs no browser."""
