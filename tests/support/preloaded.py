"""Runs the `engramory` command in a copy of a process that has already imported it. Only `--quick` does this.

Most of a short command's time goes into starting Python and importing the app. Each command is still a process of
its own, with its own arguments, environment, folder, streams and exit status. The full run starts every command anew.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_MODULES = [
    __name__,
    "engramory_desktop.cli.commands",
    # A command imports these only when it needs them.
    "detect_secrets",
    "markdown_it",
    "pydantic.plugin._loader",
    "ruamel.yaml",
    "tomlkit",
    "typer._adapters",
]
is_on = False


def can_run(program, extra_env):
    """Tell whether a command may start as a fork, which is safe only on Linux.

    Python reads some variables only as it starts, so a test that sets any gets a new process.
    """
    return is_on and sys.platform == "linux" and program == "engramory" and not extra_env


class Process:
    """A started command, with the parts of `subprocess.Popen` that tests use. Its three streams are files."""

    def __init__(self, command, env, cwd, streams):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_MODULES)
        self._process = context.Process(target=_become, args=([*map(str, command)], env, cwd, streams))
        self._process.start()
        self.args, self.pid = command, self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode


def run(command, env, cwd, stdin, timeout):
    """Do what `subprocess.run` would do with this command line, with its output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, "utf-8")
        process = Process(command, env, cwd, streams)
        try:
            status = process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, status, *(path.read_text("utf-8") for path in streams[1:]))


def _become(command, env, cwd, streams):
    """Turn this forked process into the command."""
    from engramory_desktop.cli.main import main

    for descriptor, path in enumerate(streams):
        opened = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND)
        os.dup2(opened, descriptor)
        os.close(opened)
    sys.stdin = sys.__stdin__ = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = command
    sys.exit(main())
