import contextlib
import json
import os
import socket
import subprocess
import sys
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.corpus import usual_home
from tests.benchmarks.timing import medians
from tests.support.sandbox import lines, note, wait_for, write

ALLOWED = b'{"decision": "allow"}}\n'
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
    from PySide6.QtWidgets import QApplication

    from engramory_desktop.ui.app import TrayApp
    from engramory_desktop.ui.starting import make_application

    app = QApplication.instance() or make_application()
    desktop, taken = TrayApp(app, Service(sandbox.env)), []
    with desktop.daemon:
        window = desktop.show_window()
        window.go_to_store(str(store))
        page = window.store_page
        while not desktop.daemon.snapshot.complete:
            app.processEvents()
        time.sleep(3)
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


def index_write(store):
    return {"file_path": str(store / "MEMORY.md"), "content": lines(140, "- [A note](a-note.md) and what it is about")}


def guard_line(store):
    params = {"host": "dsh", "cwd": str(store.parent), "tool": "write", "arguments": index_write(store)}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "guard.check", "params": params}).encode() + b"\n"


def measure(sandbox):
    store = usual_home(sandbox)[0]
    call = {"session_id": "s", "cwd": str(store.parent), "tool_name": "Write", "tool_input": index_write(store)}
    payload, line = json.dumps(call).encode(), guard_line(store)
    hook = Service(sandbox.env).connections.installation().hook_arguments("claude-code", quiet=True)
    address, echo = sandbox.socket, str(sandbox.root / "echo")

    def spawn(command):
        done = subprocess.run(command, input=payload, env=sandbox.env, capture_output=True, check=True)
        assert not done.stdout + done.stderr, done

    hooks = {"ours": lambda: spawn(hook), "empty": lambda: spawn([sys.executable, "-I", "-S", "-c", ""])}
    with sandbox.running(), echo_server(echo):
        wait_for(lambda: len(Service(sandbox.env).search.index.stores()) == 200, 60)
        time.sleep(1)
        yield "Hook call, app running", "empty `python -I -S`", 1.4, *medians(150, **hooks)
        trips = medians(
            3000,
            ours=lambda: round_trip(address, line, ALLOWED),
            echo=lambda: round_trip(echo, line, line),
        )
        yield "Guard round trip, median", "asyncio echo server", 3, *trips
    yield "Hook call, app not running", "empty `python -I -S`", 4, *medians(60, **hooks)
    yield "Disk to window, slowest of 40", "250 ms", 1, max(disk_to_window(sandbox, store)), 250
