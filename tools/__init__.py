"""The tools that the assistant calls. They know nothing of MCP."""
