"""usage: engramory-hook HOST [--socket ADDRESS] [--config FOLDER --data FOLDER --logs FOLDER]

Answers one hook call: the host's payload on stdin, its reply on stdout. Always exits 0.
Asks the running app, and decides by itself when there is none. HOST is claude-code.

example: engramory-hook claude-code < payload.json
"""

# A host starts this for every tool call, as `python -I -S relay.py`. Until the app has failed to answer,
# nothing may be imported that takes time: not `json`, not even `os`.
import sys

_system = __import__("nt" if sys.platform == "win32" else "posix")  # What `os` is built on, and already loaded.

APP_SECONDS = 2
_HOST_VARIABLES = ("ENGRAMORY_", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME")


def main() -> None:
    try:
        host, *rest = sys.argv[1:] or ["--help"]
        if host.startswith("-"):
            print(__doc__, end="", flush=True)
        elif reply := _relay(host, dict(zip(rest[::2], rest[1::2], strict=False)), sys.stdin.buffer.read()):
            sys.stdout.buffer.write(reply + b"\n")
            sys.stdout.flush()
    except Exception as error:  # Any exit status but 0 could block the user's agent.
        print(f"engramory-hook: {error}", file=sys.stderr)


def _relay(host: str, options: dict[str, str], payload: bytes) -> bytes:
    from engramory_desktop.wire.client import exchange, hook_frame

    variables = (_text(name) + "=" + _text(value) for name, value in _system.environ.items())
    try:
        cwd = _system.getcwd()
    except OSError:
        cwd = ""
    fields = [host, cwd, *(entry for entry in variables if entry.startswith(_HOST_VARIABLES))]
    try:
        address = options.get("--socket")
        if not address:
            _find_libraries()
            import os

            from engramory_desktop.settings.folders import app_folders

            address = app_folders(os.environ).socket
        reply = exchange(address, hook_frame(fields, payload), APP_SECONDS).strip()
        if reply[:1] in (b"", b"{") and not reply.startswith(b'{"jsonrpc"'):
            return reply
    except OSError:
        pass
    _find_libraries()
    from engramory_desktop.service.hook import answer_alone

    return answer_alone(options, fields, payload)


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("utf-8", "replace")


def _find_libraries() -> None:
    """What `-S` left out, without the cost of running every `.pth` file."""
    if sys.flags.no_site:
        import os
        import site

        environment = os.path.dirname(os.path.dirname(sys.executable))
        sys.path += site.getsitepackages([environment, sys.prefix])


if __name__ == "__main__":
    sys.path.append(__file__[: -len("/engramory_desktop/relay.py")] or ".")
    main()
    _system._exit(0)  # Taking the interpreter apart in good order would cost a tenth of the call.
