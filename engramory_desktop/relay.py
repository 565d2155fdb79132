"""usage: engramory-hook HOST

Answers one hook call: the host's payload on stdin, its reply on stdout. Always exits 0.
Asks the running app, and decides by itself when there is none. HOST is a name that `engramory hosts` lists.
`engramory connect HOST` gives a host a faster form of this command.

example: engramory-hook claude-code < payload.json
"""

# A host starts this for every tool call, under `python -I -S`. Until the app has failed to answer,
# nothing may be imported that takes time: not `json`, not even `os`.
import sys

_system = __import__("nt" if sys.platform == "win32" else "posix")  # What `os` is built on, and already loaded.

APP_SECONDS = 2
_REFUSED = b'{"jsonrpc": "2.0", "id": null'  # The app has too many clients.
# The variables that move a host's home or its memory end like this. Asking the descriptors would take too long.
_HOST_VARIABLE_ENDINGS = ("_HOME", "_DIR", "_DIR_NAME", "_MEMORY")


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


def run() -> None:
    main()
    _system._exit(0)  # An orderly shutdown of the interpreter would add a tenth to the call's time.


def _relay(host: str, options: dict[str, str], payload: bytes) -> bytes:
    if options.get("--ask-app") != "no" and (reply := ask_app(host, options, payload)) is not None:
        return reply
    import gc

    gc.disable()  # The process ends in a moment, and its imports leave no garbage.
    _find_libraries()
    from engramory_desktop.service.agents.hook import answer_alone

    return answer_alone(options, _fields(host, options), payload)


def ask_app(host: str, options: dict[str, str], payload: bytes) -> bytes | None:
    """Return the running app's reply to a hook call, or None if it gives none."""
    from engramory_desktop.ipc.client import exchange, hook_frame

    frame = hook_frame(_fields(host, options), payload)
    try:
        reply = exchange(options.get("--socket") or _default_socket(), frame, APP_SECONDS)
    except OSError:
        return None
    return reply.strip() if reply[:1] in (b"\n", b"{") and not reply.startswith(_REFUSED) else None


def _fields(host: str, options: dict[str, str]) -> list[str]:
    """Return what the app is told besides the payload: the host, the hook's number, its folder and its variables."""
    try:
        cwd = _system.getcwd()
    except OSError:
        cwd = ""
    variables = ((_text(name), value) for name, value in _system.environ.items())
    passed_on = (f"{name}={_text(value)}" for name, value in variables if is_passed_on(name))
    return [host, options.get("--part", "1"), cwd, *passed_on]


def is_passed_on(variable: str) -> bool:
    return variable.startswith("ENGRAMORY_") or variable.endswith(_HOST_VARIABLE_ENDINGS)


def _default_socket() -> str:
    _find_libraries()
    import os

    from engramory_desktop.settings.folders import app_folders

    return app_folders(os.environ).socket


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("utf-8", "replace")


def _find_libraries() -> None:
    """Add the folders of installed packages, which `-S` left out, without the cost of running every `.pth` file."""
    if sys.flags.no_site:
        import os
        import site

        environment = os.path.dirname(os.path.dirname(sys.executable))
        sys.path += site.getsitepackages([environment, sys.prefix])


if __name__ == "__main__":
    sys.path.append(__file__[: -len("/engramory_desktop/relay.py")] or ".")
    run()
