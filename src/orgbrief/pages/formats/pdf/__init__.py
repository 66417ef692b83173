"""Reads PDFs. A PDF knows only where each character stands, so its structure is worked out from that."""
