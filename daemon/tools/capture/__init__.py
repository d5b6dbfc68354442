"""The tools `evident_browse` and `evident_observe`, which carry out the caller's own plan."""
