"""The store actor, which is the only writer of the data folder.

It keeps a folder for each run, a file for each site, the baselines, and an SQLite index of runs.
"""
