"""Reads the folder of pages, and keeps what orgbrief stores about it."""
