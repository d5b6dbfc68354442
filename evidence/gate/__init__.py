"""One verdict on a page, from its pixels and its accessibility on the same render."""
