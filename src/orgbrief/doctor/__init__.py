"""Finds what is wrong with a set-up or a handbook."""
