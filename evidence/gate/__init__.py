"""The gate's logic, which judges a page's pixels and accessibility from one rendering."""
