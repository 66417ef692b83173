"""The text that a session starts with."""
