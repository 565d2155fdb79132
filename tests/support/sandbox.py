"""A scratch home with a clean environment, and the real commands run inside it."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from engramory_desktop.hosts.claude_code.memory import slug
from engramory_desktop.ipc.jsonrpc import call
from engramory_desktop.service.facade import Service
from engramory_desktop.settings.folders import app_folders

SCRIPTS = Path(sysconfig.get_path("scripts"))
ROOT = Path(__file__).resolve().parents[2]


def wait_for(condition, seconds=15):
    """The first true value of `condition`. The deadline only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.01)
    return value


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(count, text="- entry"):
    return "".join(f"{text} {number}\n" for number in range(count))


def note(name, kind="user", body="Body."):
    return f"---\nname: {name}\ndescription: About {name}\ntype: {kind}\n---\n{body}\n"


def make_store(folder, names=("a",), padding=0):
    for name in names:
        write(folder / f"{name}.md", note(name))
    write(folder / "MEMORY.md", lines(padding) + "".join(f"- [{name}]({name}.md)\n" for name in names))
    return folder


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Sandbox:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        self.app = self.root / "app"
        self.project = self.home / "src" / "shop"
        self.global_store = self.home / ".dsh" / ".engramory-memory"
        self.settings = self.app / "settings.toml"
        for folder in (self.project, self.root / "run", self.root / "tmp", self.root / "bin"):
            folder.mkdir(parents=True, mode=0o700)
        self.env = {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "ENGRAMORY_HOME": str(self.app),
            "XDG_RUNTIME_DIR": str(self.root / "run"),
            "TMPDIR": str(self.root / "tmp"),
            "PATH": os.pathsep.join([str(self.root / "bin"), os.environ["PATH"] if os.name == "nt" else os.defpath]),
            "LANG": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.root / 'no-bus'}",
            **{name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
        }

    @property
    def socket(self):
        return app_folders(self.env).socket

    def configure(self, **settings):
        """Replaced whole, so that a running app never sees it half written."""
        text = "".join(
            f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}\n" for key, value in settings.items()
        )
        write(self.app / "next.toml", text).replace(self.settings)

    def claude_memory(self, project=None):
        return self.home / ".claude" / "projects" / slug(str(project or self.project)) / "memory"

    def run(self, program, *arguments, env=None, stdin="", cwd=None, timeout=60):
        command = [SCRIPTS / program, *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.env | (env or {}),
            cwd=cwd or self.project,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def status(self, *arguments, env=None):
        return json.loads(self.run("engramory", "status", "--json", *arguments, env=env).stdout)

    def hook_command(self, host="claude-code"):
        return Service(self.env).connections.installation().hook_arguments(host)

    def call(self, method, **params):
        return call(self.socket, method, params, 10)

    def check_write(self, path, content):
        arguments = {"file_path": str(path), "content": content}
        return self.call("guard.check", host="dsh", cwd=str(self.project), tool="write", arguments=arguments)

    def connect(self):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(30)
        client.connect(self.socket)
        return client

    def is_running(self):
        return Service(self.env).is_running()

    @contextlib.contextmanager
    def running(self, program="engramory", *arguments, env=None, ready=None, waits=None):
        """The real process, once it answers. Its `output()` is what it has printed so far.

        `waits` gives other values to constants of the service, as `tests.faults.rigged` does.
        """
        log = self.root / f"output-{time.monotonic_ns()}.txt"
        command = [SCRIPTS / program, *(arguments or (["serve"] if program == "engramory" else []))]
        if waits:
            command[:1] = sys.executable, "-m", "tests.faults.rigged", json.dumps({"waits": waits})
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            cwd = ROOT if waits else self.root
            process = subprocess.Popen(command, env=self.env | (env or {}), cwd=cwd, **streams)
        process.output = lambda: log.read_text("utf-8")
        try:
            wait_for(lambda: process.poll() is not None or (ready in process.output() if ready else self.is_running()))
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()
                sys.stderr.write(process.output())
        assert "Traceback" not in process.output()

    def fake_launcher(self, status=0):
        """An `xdg-open` that only notes its argument. Returns a function that reads those back."""
        log = write(self.root / "opened.txt", "")
        write(self.root / "bin" / "xdg-open", f'#!/bin/sh\necho "$1" >> "{log}"\nexit {status}\n').chmod(0o755)
        return lambda: log.read_text().splitlines()
