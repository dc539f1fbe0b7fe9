"""The MCP transports: stdio, Streamable HTTP and SSE."""
