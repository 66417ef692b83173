"""Reads AsciiDoc as Asciidoctor does, without its includes.

Python's libraries for it are either under the GPL or too young to rely on.
"""
