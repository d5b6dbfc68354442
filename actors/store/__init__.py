"""The only writer: a folder for each run, and an SQLite index over them."""
