"""The MCP server: command line, transports, dispatch and consent."""
