"""The gate's baselines, which are plain files."""
