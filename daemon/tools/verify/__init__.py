"""The tools that save and verify tests, replay runs, and run checks files."""
