"""The tools that gate a page on its pixels and accessibility, and that manage baselines."""
