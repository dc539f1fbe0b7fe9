"""Main-content extraction: which blocks of a page are not boilerplate."""
