"""Names the app's memory tools, and recognises them in a host's tool calls."""

SERVER = "engramory"
READING = ("memory_search", "memory_read", "memory_context")
TOOLS = (*READING, "memory_save", "memory_forget", "memory_compact")
CARRIER = "carry_memory"  # Called by Claude Code's hooks. It is not listed, so no model sees it.
TICKET = "_ticket"  # An argument that dsh's bridge adds to each call, to tell it from an equal one. No model sees it.


def own_tool(name: object) -> str | None:
    """Return the memory tool that a name means, or None. Each host puts its own form of the server's name in front."""
    return next((tool for tool in TOOLS if name.endswith(tool)), None) if isinstance(name, str) else None
