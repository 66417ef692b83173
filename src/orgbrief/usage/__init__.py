"""Which pages assistants are given, from the trace."""
