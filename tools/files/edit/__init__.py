"""The `edit_file` tool."""
