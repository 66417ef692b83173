"""The sources in order, with their caches. It is the only way from a file to a page."""
