"""What to give the assistant unasked, and what a session has had already."""
