"""The folders that pages come from: which they are, and which of their files count."""
