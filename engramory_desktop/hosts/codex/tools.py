from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.arguments import Arguments


def read_call(tool: str, arguments: Arguments, cwd: str | None) -> Call:
    return Call()
