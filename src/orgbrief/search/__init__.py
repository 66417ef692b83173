"""Search: keywords and a small embedding model find sentences, which are packed into a budget."""
