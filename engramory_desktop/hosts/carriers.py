"""Names the host whose hooks fetch further parts of the memory through the MCP server.

The server reads this as it starts, and has no time to load the descriptors. No other host may call the carrier tool.
"""

CARRIED_HOST = "claude-code"
