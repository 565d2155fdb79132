"""The entry point of the `engramory` command. The commands themselves are in `commands`."""

import gc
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
    # What the imports create lasts as long as the process, so the garbage collector need never look at it.
    gc.disable()
    from engramory_desktop.cli.commands import run

    gc.freeze()
    gc.enable()
    return run()
