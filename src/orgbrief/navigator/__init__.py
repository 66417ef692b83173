"""The way down from the brief: list, read, search and follow links. The CLI and the server share it."""
