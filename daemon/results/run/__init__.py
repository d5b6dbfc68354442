"""The result of each kind of run.

Every run's JSON has the same lists, so that a program can read any of them without a check. The
lists that a kind never fills have the type `Empty`. Fields are in the order of the JSON, which is
also the order in which a long result is split into pages.
"""
