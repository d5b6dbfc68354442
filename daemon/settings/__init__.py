"""The operator's settings: their schema, where they come from, and the data folder's paths."""
