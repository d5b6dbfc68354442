"""`evident_scan` and `evident_report`: reviewing a site."""
