"""Reading and picturing the page that a tab shows."""
