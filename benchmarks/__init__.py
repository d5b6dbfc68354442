"""Measurements of the whole product. Run each as `python -m benchmarks.NAME`; none runs in CI."""
