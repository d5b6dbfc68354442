"""Breaking a real daemon in the middle of real runs, for `benchmarks.faults` and the tests."""
