"""The app's own tools, as hosts name them."""

SERVER = "engramory"
READING = ("memory_search", "memory_read", "memory_context")
TOOLS = (*READING, "memory_save", "memory_forget", "memory_compact")
CARRIER = "carry_memory"  # Called by Claude Code's hooks. It is not listed, so no model sees it.


def own_tool(name: object) -> str | None:
    """Each host puts the server's name in front in a way of its own."""
    return next((tool for tool in TOOLS if name.endswith(tool)), None) if isinstance(name, str) else None
