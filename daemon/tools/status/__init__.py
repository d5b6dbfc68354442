"""The daemon's status, its usage figures, and `evident doctor`."""
