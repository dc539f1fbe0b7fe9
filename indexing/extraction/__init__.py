"""Text extraction: the one route from bytes to a `Document`."""
