"""A module for each format that a page can be written in."""
