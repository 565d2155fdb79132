"""Version 0.1.0, taken from git's history, in a checkout that can be upgraded in place."""

import contextlib
import io
import json
import shutil
import subprocess
import zipfile

import pytest

from tests.support.sandbox import ROOT, SCRIPTS

COMMIT = "d135335"
_PARTS = ("engramory_desktop", "resources")


class Checkout:
    """A copy of the app's files. A command that is run with `env` runs this copy."""

    def __init__(self, sandbox):
        self.folder = sandbox.root / "checkout"
        self.env = {"PYTHONPATH": str(self.folder)}

    def install_first_release(self):
        command = ["git", "-C", ROOT, "archive", "--format=zip", COMMIT, *_PARTS]
        archive = subprocess.run(command, capture_output=True, check=False)
        if archive.returncode:
            pytest.skip(f"needs commit {COMMIT} in the clone")
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(self.folder)
        return self

    def install_current(self):
        for part in _PARTS:
            shutil.rmtree(self.folder / part, ignore_errors=True)
            # A running app may write to `__pycache__` in between.
            shutil.copytree(ROOT / part, self.folder / part, dirs_exist_ok=True)
        return self


@contextlib.contextmanager
def memory_tools(sandbox, cwd, env=None, host="codex"):
    """Start an MCP server, and yield a function that calls one of its tools and returns (failed, text)."""
    command, pipe = [SCRIPTS / "engramory", "mcp", "--host", host], subprocess.PIPE
    with subprocess.Popen(command, env=sandbox.env | (env or {}), cwd=cwd, stdin=pipe, stdout=pipe) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        def call(tool, **arguments):
            result = send(id=2, method="tools/call", params={"name": f"memory_{tool}", "arguments": arguments})
            return result.get("isError", False), result["content"][0]["text"]

        try:
            client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
            call.version = send(id=1, method="initialize", params=client)["serverInfo"]["version"]
            send(method="notifications/initialized")
            yield call
        finally:
            server.kill()
