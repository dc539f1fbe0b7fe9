"""Index updates: walking, watching, reading files and writing their rows."""
