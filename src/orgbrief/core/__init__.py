"""Pure logic: no host, no files."""
