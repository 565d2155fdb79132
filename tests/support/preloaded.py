"""Starts the app's commands as copies of a process that has already imported the app. Only `--quick` does this.

Most of a short command's time goes into starting Python and importing the app. Each command is still a child process
of the test, with its own arguments, environment, folder, streams, limits and exit status. The full run starts each one
anew.
"""

import atexit
import ctypes
import fcntl
import functools
import gc
import importlib
import os
import pickle
import pkgutil
import resource
import runpy
import socket
import subprocess
import sys
import sysconfig
import threading
import traceback
from pathlib import Path

_SCRIPTS = Path(sysconfig.get_path("scripts"))
_PROGRAMS = str(_SCRIPTS / "engramory"), str(_SCRIPTS / "engramory-hook")
_STARTS_COMMANDS = "tests.faults.limits"
_TEST_MODULES = "tests.faults.one_step", "tests.faults.rigged", _STARTS_COMMANDS
_PACKAGES = "cli", "hosts", "mcp_server", "service"
# The app imports these only when it needs them.
_LIBRARIES = """concurrent.futures.thread detect_secrets encodings.utf_8_sig httpx2 keyring markdown_it
pydantic.plugin._loader ruamel.yaml tomlkit typer._adapters typer._click.decorators watchdog.observers"""
_LIMITS = resource.RLIMIT_CPU, resource.RLIMIT_DATA, resource.RLIMIT_NOFILE, resource.RLIMIT_STACK
_ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER.
_RealPopen, _one_at_a_time = subprocess.Popen, threading.Lock()
_to_original = None


class Popen(_RealPopen):
    """Takes the place of `subprocess.Popen`, on Linux. It starts every other program as usual."""

    def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest):
        if preexec_fn or not _can_copy(args, env):
            super()._execute_child(args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest)
            return
        pipes, starts_session = rest[3:9], rest[14]
        streams = {0: pipes[0], 1: pipes[3], 2: pipes[5]}
        descriptors = {number: number if given == -1 else given for number, given in streams.items()}
        descriptors |= {number: number for number in pass_fds}
        self.pid = _start_copy([*map(str, args)], dict(env), cwd or os.getcwd(), starts_session, descriptors)
        self._child_created = True
        self._close_pipe_fds(*pipes)


def _can_copy(args, env):
    """Python reads its own variables and the locale only as it starts, so a test that sets them gets a new process."""
    if isinstance(args, str | os.PathLike) or env is None or env.get("LANG") != "C.UTF-8":
        return False
    if any(name.startswith(("PYTHON", "LC_", "TZ")) for name in env.keys() - {"PYTHON_KEYRING_BACKEND"}):
        return False
    program, *rest = map(str, args)
    return program in _PROGRAMS or (program == sys.executable and any(rest[:2] == ["-m", m] for m in _TEST_MODULES))


def _original():
    global _to_original
    _to_original = _to_original or _start_original()
    return _to_original


def _start_original():
    """Start the process that is copied, and return the socket to it. It ends when that socket closes."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command, root = [sys.executable, "-m", __name__, str(theirs.fileno())], Path(__file__).parents[2]
    env = {"LANG": "C.UTF-8", "HOME": os.devnull}
    with theirs:
        process = _RealPopen(command, stdin=subprocess.DEVNULL, env=env, cwd=root, pass_fds=[theirs.fileno()])
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours


def _copy_own_commands():
    """Leave behind a copy of this copy, which is the original for the commands that this one starts."""
    global _to_original
    _to_original, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if (pid := os.fork()) == 0:
        _to_original.close()
        try:
            _serve(theirs)
        finally:
            os._exit(0)
    theirs.close()
    atexit.register(lambda: (_to_original.close(), os.waitpid(pid, 0)))
    subprocess.Popen = Popen


def _start_copy(command, env, cwd, starts_session, descriptors):
    """Return the copy's process id. It is made an orphan, so that this process adopts it and can wait for it."""
    with _one_at_a_time:
        limits = {kind: resource.getrlimit(kind) for kind in _LIMITS}
        request = pickle.dumps((command, env, cwd, starts_session, limits, [*descriptors]))
        prctl = ctypes.CDLL(None).prctl
        prctl(_ADOPT_ORPHANS, 1)
        try:
            socket.send_fds(_original(), [request], descriptors.values())
            return int(_original().recv(32))
        finally:
            prctl(_ADOPT_ORPHANS, 0)


def _preload():
    """Import the app, and build what each command would build at first use, whatever its environment."""
    import typer.main

    from engramory_desktop.cli.commands import app
    from engramory_desktop.mcp_server import calls, stdio
    from engramory_desktop.store.fields import read_fields
    from engramory_desktop.store.pointers import find_pointers
    from engramory_desktop.upkeep.secrets import find_secrets

    gc.disable()
    for package in (importlib.import_module(f"engramory_desktop.{name}") for name in _PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    for name in _LIBRARIES.split():
        importlib.import_module(name)
    typer.main.get_command = functools.cache(typer.main.get_command)
    typer.main.get_command(app)
    # The MCP server would import the app again, in case of an upgrade. No test of upgrades starts it as a copy.
    stdio._Tools._load = lambda tools: calls.open_tools(tools._options, tools._cwd)
    find_pointers("# A\n\n- [a](a.md) [[b]]\n")
    read_fields("---\nname: a\ntags: [b]\n---\n")
    find_secrets("ghp_" + "k3J9xQ2m" * 5)
    gc.freeze()
    gc.enable()


def _serve(requests):
    while (received := socket.recv_fds(requests, 2**18, 16))[0]:
        reader, writer = os.pipe()
        if (parent := os.fork()) == 0:
            if pid := os.fork():
                os.write(writer, b"%d" % pid)
                os._exit(0)
            requests.detach()
            _become(*pickle.loads(received[0]), received[1])
        os.waitpid(parent, 0)
        requests.send(os.read(reader, 32))
        for descriptor in (reader, writer, *received[1]):
            os.close(descriptor)


def _become(command, env, cwd, starts_session, limits, numbers, descriptors):
    """Turn this copy into the command, and end with its exit status."""
    status = 1
    try:
        _keep_only(dict(zip(numbers, descriptors, strict=True)))
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__ = _standard_streams()
        if starts_session:
            os.setsid()
        _take_limits(limits)
        os.environ.clear()
        os.environ.update(env)
        os.chdir(cwd)
        if command[0] == sys.executable:
            sys.argv = command[2:]
            if command[2] == _STARTS_COMMANDS:
                _copy_own_commands()
            runpy.run_module(command[2], run_name="__main__")
        else:
            sys.argv = command
            runpy.run_path(command[0], run_name="__main__")
        status = 0
    except SystemExit as stop:
        status = stop.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            threading._shutdown()
            atexit._run_exitfuncs()
            sys.stdout.flush()
        finally:
            os._exit(status)


def _take_limits(limits):
    stack = limits[resource.RLIMIT_STACK][0]
    if stack != resource.getrlimit(resource.RLIMIT_STACK)[0]:
        threading.stack_size(stack)  # A new process takes the size of its threads' stacks from this limit.
    for kind, limit in limits.items():
        resource.setrlimit(kind, limit)


def _standard_streams():
    """Open the three streams as Python does when it starts in a UTF-8 locale."""
    return (
        open(0, encoding="utf-8", errors="surrogateescape", newline="\n", closefd=False),
        open(1, "w", encoding="utf-8", errors="surrogateescape", closefd=False),
        open(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False),
    )


def _keep_only(descriptors):
    """Give each descriptor the number that is its key, and close all others."""
    moved = {number: fcntl.fcntl(given, fcntl.F_DUPFD, 1000) for number, given in descriptors.items()}
    os.closerange(0, 1000)
    for number, given in moved.items():
        os.dup2(given, number)
        os.close(given)


if __name__ == "__main__":
    _preload()
    _serve(socket.socket(fileno=int(sys.argv[1])))
