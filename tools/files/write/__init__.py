"""The `file_write` tool."""
