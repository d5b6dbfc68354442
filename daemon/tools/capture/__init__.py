"""`evident_browse` and `evident_observe`: carrying out the caller's own plan."""
