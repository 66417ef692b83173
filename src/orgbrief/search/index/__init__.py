"""Cuts pages into chunks, and keeps their terms in SQLite."""
