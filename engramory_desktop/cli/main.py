"""The entry point of the `engramory` command. The commands themselves are in `commands`."""

import sys


def main() -> int:
    # An agent waits for `mcp` at every start, so it does not go through the parser, which loads the whole app.
    if sys.argv[1:2] == ["mcp"]:
        from engramory_desktop.mcp_server import stdio

        if (options := stdio.options_of(sys.argv[1:])) is not None:
            try:
                stdio.serve(options)
            except KeyboardInterrupt:
                return 130
            return 0
    from engramory_desktop.cli.commands import run

    return run()
