"""The gate's health check: errors, broken images and links, dead controls and overflow."""
