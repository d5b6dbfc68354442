"""Injects faults into a real daemon during real runs. `benchmarks.faults` uses it too."""
