"""List, read, search and relations, as the command line and the server both offer them."""
