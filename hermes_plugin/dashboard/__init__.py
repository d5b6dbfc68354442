"""The tab in Hermes's dashboard, and the routes that it shares with the Desktop popover."""
