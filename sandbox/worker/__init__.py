"""An optional browser for machines where Chromium's sandbox cannot start: see docs/security.md."""
