"""Findings that need no model. Each rule is a pure function of the stored evidence.

Precision comes first: a rule that cannot be sure raises nothing. Later runs and the site's memory
match findings by `rule` and `title`, so rewording either makes old findings look new.
"""
