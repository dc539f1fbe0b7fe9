"""The `fetch` tool."""
