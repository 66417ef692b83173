"""Finds the rules that bear on a file that is written or a command that is run."""
