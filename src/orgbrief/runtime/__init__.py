"""Plumbing: paths, atomic files, SQLite, background jobs and the trace."""
