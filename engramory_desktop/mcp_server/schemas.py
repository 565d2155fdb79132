"""What an agent is told about the memory tools. Every request to its model pays for this text, so keep it short."""

from engramory_desktop.hosts.memory_tools import TICKET

INSTRUCTIONS = "If your context has no memory index, call memory_context first."

_TEXT = {"type": "string"}
_SCOPE = {"type": "string", "enum": ["repo", "global"]}


def _text(description: str) -> dict[str, str]:
    return {"type": "string", "description": description}


# Each tool's description, its required arguments and its optional arguments. Every argument is a string.
TOOLS: dict[str, tuple[str, dict[str, object], dict[str, object]]] = {
    "memory_context": ("Get your memory's indexes and rules.", {}, {}),
    "memory_search": ("Search all notes, archived too, by key words or date.", {"query": _TEXT}, {}),
    "memory_read": ("Read a note or sub-index by name, pointer or full path.", {"name": _TEXT}, {}),
    "memory_save": (
        "Save one fact and its index line. An existing name is replaced, so read it first. Never save secrets.",
        {
            "name": _TEXT,
            "description": _text("One line: when to open it"),
            "type": _text("user, feedback, project or reference. Companions also: moment, upcoming, self"),
            "body": _text("Markdown, no frontmatter. feedback and project need Why: and How to apply: lines"),
        },
        {
            "scope": {**_SCOPE, "description": "repo: holds only in this project. global: holds in all"},
            "date": _text("YYYY-MM-DD, for moment and upcoming"),
            "repeat": _text("For upcoming: yearly or never"),
        },
    ),
    "memory_forget": (
        "Forget what is wrong, or what the user wants forgotten.",
        {"name": _text("A note's name, or the title of a record in engramory-recall")},
        {},
    ),
    "memory_compact": ("Make room in a full index, losing nothing.", {}, {"scope": _SCOPE}),
}
READ_ONLY = ("memory_context", "memory_search", "memory_read")


def listing() -> list[dict[str, object]]:
    """Return the tools in the form in which `tools/list` gives them."""
    listed: list[dict[str, object]] = []
    for name, (description, required, optional) in TOOLS.items():
        schema: dict[str, object] = {"type": "object", "properties": required | optional}
        if required:
            schema["required"] = [*required]
        hints = {
            "readOnlyHint": name in READ_ONLY,
            "destructiveHint": name == "memory_forget",
            "idempotentHint": True,
            "openWorldHint": False,
        }
        listed.append({"name": name, "description": description, "inputSchema": schema, "annotations": hints})
    return listed


def checked_arguments(tool: str, given: dict[str, object]) -> dict[str, str]:
    """Return the arguments that the tool takes, and ignore any others.

    Raises ValueError, with a message for the agent, if the tool is unknown or an argument is missing or no string.
    """
    if tool not in TOOLS:
        raise ValueError(f"Unknown tool: {tool[:120]}")
    _, required, optional = TOOLS[tool]
    arguments = {}
    for name in (*required, *optional, TICKET):
        value = given.get(name)
        if isinstance(value, str):
            arguments[name] = value
        elif value is not None:
            raise ValueError(f"The argument {name} of {tool} must be a string.")
        elif name in required:
            raise ValueError(f"The argument {name} of {tool} is required.")
    return arguments
