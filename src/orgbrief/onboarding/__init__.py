"""The profile: its questions, and the six files that hold the answers."""
