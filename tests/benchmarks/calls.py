import contextlib
import json
import os
import socket
import subprocess
import sys
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.timing import medians
from tests.support.sandbox import lines, make_store, note, write

ECHO_SERVER = """
import asyncio, sys
async def echo(reader, writer):
    writer.write(await reader.readline())
    await writer.drain()
    writer.close()
async def main():
    async with await asyncio.start_unix_server(echo, sys.argv[1]) as server:
        print(flush=True)
        await server.serve_forever()
asyncio.run(main())
"""


@contextlib.contextmanager
def echo_server(address):
    with subprocess.Popen([sys.executable, "-c", ECHO_SERVER, address], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield
        finally:
            server.kill()


def round_trip(address, line, expected):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)
        client.sendall(line)
        reply = client.recv(65536)
    assert reply.endswith(expected), reply


def disk_to_window(sandbox, store):
    """From saving a note to the window having been painted with it, in milliseconds."""
    os.environ.clear()
    os.environ.update(sandbox.env, QT_QPA_PLATFORM="offscreen")
    from engramory_desktop.ui.app import Desktop, make_application

    app = make_application()
    desktop, taken = Desktop(app, Service(sandbox.env)), []
    with desktop.daemon:
        page = desktop.show_window().store_page
        for number in range(41):
            name, start = f"changed-{number}", time.perf_counter()
            write(store / "0.md", note(name))
            while not (page.store and page.store.notes[0].name == name):
                app.processEvents()
                time.sleep(0.001)
            page.repaint()
            taken.append((time.perf_counter() - start) * 1000)
            time.sleep(0.05)
        desktop.close()
    return taken[1:]


def measure(sandbox):
    (sandbox.project / ".git").mkdir()
    store = make_store(sandbox.project / ".engramory-memory", [str(number) for number in range(120)])
    arguments = {
        "file_path": str(store / "MEMORY.md"),
        "content": lines(140, "- [A note](a-note.md) and what it is about"),
    }
    payload = json.dumps({"cwd": str(sandbox.project), "tool_name": "Write", "tool_input": arguments}).encode()
    params = {"host": "dsh", "cwd": str(sandbox.project), "tool": "write", "arguments": arguments}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "guard.check", "params": params}).encode() + b"\n"
    hook_line = Service(sandbox.env).connections.installation().hook_line("claude-code")
    address, echo, hook = sandbox.socket, str(sandbox.root / "echo"), ["/bin/sh", "-c", hook_line]

    def spawn(command):
        done = subprocess.run(command, input=payload, env=sandbox.env, capture_output=True, check=True)
        assert not done.stdout + done.stderr, done

    hooks = {"ours": lambda: spawn(hook), "empty": lambda: spawn([sys.executable, "-I", "-S", "-c", ""])}
    with sandbox.running(), echo_server(echo):
        yield "Hook call, app running", "empty `python -I -S`", 1.4, *medians(150, **hooks)
        trips = medians(
            3000,
            ours=lambda: round_trip(address, line, b'{"decision": "allow"}}\n'),
            echo=lambda: round_trip(echo, line, line),
        )
        yield "Guard round trip", "asyncio echo server", 3, *trips
    yield "Hook call, app not running", "empty `python -I -S`", None, *medians(60, **hooks)
    yield "Disk to window, slowest of 40", "250 ms", 1, max(disk_to_window(sandbox, store)), 250
