"""Gives the plugin its packages, which no host installs. It uses the standard library alone."""
