"""Reads reStructuredText with docutils, and Sphinx's directives and roles without Sphinx."""
