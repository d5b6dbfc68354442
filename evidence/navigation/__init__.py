"""Deciding which pages a scan visits and which controls it uses."""
