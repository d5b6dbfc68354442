"""The gate for pixels and accessibility, and its baselines."""
