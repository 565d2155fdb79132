"""Running the real app under faults. See `rigged` for those that are simulated."""

import contextlib
import json
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.sandbox import ROOT, wait_for

DAY = 86_400
SHORT_WAITS = {
    "daemon.monitor.RECONCILE_SECONDS": 0.3,
    "daemon.history_jobs._RETRY_SECONDS": 0.2,
    "daemon.history_jobs._PRUNE_SECONDS": 0.2,
    "history.losses.QUIET_SECONDS": 0.5,
}


def _command(faults, arguments):
    return [sys.executable, "-m", "tests.faults.rigged", json.dumps(faults, default=str), *map(str, arguments)]


def run(sandbox, *arguments, given=None, **faults):
    command = _command(faults, arguments)
    return subprocess.run(command, input=given, env=sandbox.env, cwd=ROOT, capture_output=True, text=True, timeout=60)


def ask(sandbox, method, **params):
    """The whole reply, be it an error. Raises OSError if none comes."""
    params = {"host": "dsh", "cwd": str(sandbox.project), "sessionId": "s"} | params
    with sandbox.connect() as client, client.makefile("rb") as replies:
        client.sendall(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        if not (line := replies.readline()).endswith(b"\n"):
            raise ConnectionResetError
        return json.loads(line)


def save(sandbox, name, **more):
    fact = {"name": name, "description": f"About {name}", "type": "user", "body": f"All of {name}."}
    return ask(sandbox, "notes.save", **fact | more)


def create(sandbox, title):
    evidence = [{"sessionId": "s", "seq": 1, "kind": "user"}]
    return ask(sandbox, "records.create", kind="project-fact", title=title, content=title, evidence=evidence)


def titles(sandbox):
    return {record["title"] for record in ask(sandbox, "status")["result"]["records"]}


def kept(service, folder, file):
    """The version of a file that history last saw."""
    records = service.history.records
    head = (known := records.store(str(folder))) and records.heads(known.id).get(file)
    return records.content(head.hash) if head and head.present else None


def is_judged(service):
    latest = service.history.records.latest()
    return all(known.judged >= latest[known.id][0] for known in service.history.records.stores())


def usage(process):
    """Resident megabytes, threads and descriptors."""
    with open(f"/proc/{process.pid}/status") as file:
        status = dict(line.split(":", 1) for line in file)
    descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))
    return int(status["VmRSS"].split()[0]) / 1024, int(status["Threads"]), descriptors


def watch_count(process):
    count = 0
    for info in Path(f"/proc/{process.pid}/fdinfo").iterdir():
        try:
            count += info.read_text().count("inotify wd:")
        except OSError:  # Closed meanwhile.
            continue
    return count


class App:
    def __init__(self, process, replies):
        self.process, self._replies = process, replies

    def set(self, **faults):
        self.process.stdin.write(json.dumps(faults, default=str).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self._replies.readline())

    def shown(self, what):
        return self.set()[what]

    def sees(self, folder, names):
        wait_for(lambda: self.shown("stores").get(str(folder)) == sorted(names))

    @contextlib.contextmanager
    def disk_full_at(self, size):
        """The kernel refuses every write past this offset of any file."""
        before = resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (size, before[1]))
        yield
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def serving(sandbox, waits=None, **faults):
    """It must end cleanly on SIGTERM, unless the test killed it, and no job of it may have crashed."""
    ours, theirs = os.pipe()
    command = _command({"replies": theirs, "waits": SHORT_WAITS | (waits or {}), **faults}, ["serve"])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "pass_fds": [theirs]}
    with (
        open(ours, "rb") as replies,
        subprocess.Popen(command, env=sandbox.env, cwd=ROOT, **pipes) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        os.close(theirs)
        output = pool.submit(process.stdout.read)
        try:
            wait_for(lambda: process.poll() is not None or sandbox.is_running(), 60)
            yield App(process, replies)
            if process.poll() != -9:
                process.terminate()
                assert process.wait(30) == 0
        finally:
            process.kill()
            logs = "".join(log.read_text() for log in sandbox.app.glob("logs/*"))
            sys.stderr.write(said := output.result().decode() + logs)
    assert "A background job failed" not in said
    assert "A client could not be served" not in said
    assert "Exception in thread" not in said
