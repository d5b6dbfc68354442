"""Finding the claims of finished work in a reply, and holding each to the evidence."""
