"""The memory tools, as agents reach them through the MCP server and the socket."""
