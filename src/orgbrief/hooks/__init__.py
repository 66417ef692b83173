"""What hosts call when a session starts and when the user sends a prompt."""
