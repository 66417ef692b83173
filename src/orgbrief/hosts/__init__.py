"""Answers the hooks of each coding assistant."""
