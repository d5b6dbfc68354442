"""The socket protocol between a front end and the daemon, and its client."""
