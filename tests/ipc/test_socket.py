"""The socket of a real `engramory serve`."""

import contextlib
import json
import os
import signal
import socket
import stat

import pytest

from engramory_desktop import __version__
from tests.support import quick
from tests.support.sandbox import lines, make_store, wait_for, write

HELLO = b'{"jsonrpc": "2.0", "id": 7, "method": "hello"}\n'


@pytest.fixture
def stream(sandbox):
    with sandbox.running(), sandbox.connect() as client, client.makefile("rwb", buffering=65536) as stream:
        yield stream


def ask(stream, data):
    stream.write(data)
    stream.flush()
    return json.loads(stream.readline())


def test_the_methods(stream, sandbox):
    assert stat.S_IMODE(os.stat(sandbox.socket).st_mode) == 0o600
    assert ask(stream, HELLO) == {"jsonrpc": "2.0", "id": 7, "result": {"protocol": 1, "version": __version__}}
    assert sandbox.check_write("MEMORY.md", "") == {"decision": "allow"}
    assert sandbox.check_write("MEMORY.md", lines(160)).keys() == {"decision", "notice"}
    assert sandbox.check_write("MEMORY.md", "x" * 5_000_000)["decision"] == "deny"
    make_store(sandbox.root / "dsh/.engramory-memory", ["theirs"])
    context = sandbox.call("context.get", host="dsh", cwd="/", env={"DSH_HOME": str(sandbox.root / "dsh")})
    assert ("theirs.md" in context["text"], context["required"], context["recall"]) == (True, False, "")


def test_bad_messages_get_an_error_and_the_connection_goes_on(stream):
    for line, code in [
        (b"garbage", -32700),
        (b"\xff\xfe\x00", -32700),
        (b"[" * 200_000, -32700),
        (b"HOOK x y", -32700),
        (b"5", -32600),
        (b"[]", -32600),
        (b'{"jsonrpc": "2.0", "id": NaN, "method": "hello"}', -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "settings.set"}', -32601),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "guard.check", "params": [1]}', -32602),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "guard.check", "params": {}}', -32602),
    ]:
        assert ask(stream, line + b"\n")["error"]["code"] == code
    assert ask(stream, HELLO)["id"] == 7


def test_notifications_batches_and_other_line_endings(stream):
    silent = b'\r\n{"jsonrpc": "2.0", "method": "hello"}\n'
    assert ask(stream, silent + b"\xef\xbb\xbf" + HELLO.replace(b"\n", b"\r\n"))["id"] == 7
    assert [reply["id"] for reply in ask(stream, b"[%s, 1]\n" % HELLO.strip())] == [7, None]


def test_the_longest_line_is_served_and_a_longer_one_refused(stream):
    longest = HELLO.strip().ljust(32 * 2**20)
    assert ask(stream, longest + b"\n")["id"] == 7
    assert ask(stream, longest + b" \n")["error"]["data"] == {"code": "TOO_LARGE"}
    assert "32 MiB" in ask(stream, b"x" * 40 * 2**20 + b"\n")["error"]["message"]
    assert ask(stream, HELLO)["id"] == 7


def test_300_clients_stalled_in_mid_line_hold_up_no_one(stream, sandbox):
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(sandbox.connect()) for _ in range(300)]
        for client in clients:
            client.sendall(HELLO[:10])
        assert ask(stream, HELLO)["id"] == 7
        for client in reversed(clients):
            client.sendall(HELLO[10:])
            assert json.loads(client.recv(1000))["id"] == 7


def test_a_socket_left_by_a_killed_app_is_replaced(sandbox):
    with sandbox.running() as first:
        first.kill()
    assert os.path.exists(sandbox.socket)
    with sandbox.running():
        assert sandbox.status()["running"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly(sandbox, number):
    with sandbox.running() as app:
        app.send_signal(number)
        assert app.wait(10) == 0
    assert not os.path.exists(sandbox.socket)


def test_a_second_server_leaves_the_first_alone(stream, sandbox):
    second = sandbox.run("engramory", "serve")
    assert (second.returncode, second.stderr) == (1, "engramory: Engramory Desktop is already running.\n")
    assert sandbox.is_running()


def test_what_stands_in_the_sockets_way_is_reported_and_kept(sandbox):
    sandbox.env["ENGRAMORY_SOCKET"] = str(write(sandbox.root / "precious", "text"))
    waits = {"daemon.monitor.RECONCILE_SECONDS": 0.3} if quick.is_on else None
    with sandbox.running(ready="not a socket", waits=waits) as app:
        assert (sandbox.root / "precious").read_text() == "text"
        (sandbox.root / "precious").unlink()
        wait_for(sandbox.is_running)
        assert app.poll() is None


def test_a_live_socket_is_not_taken_over(sandbox):
    sandbox.env["ENGRAMORY_SOCKET"] = address = str(sandbox.root / "theirs")
    with socket.socket(socket.AF_UNIX) as theirs:
        theirs.bind(address)
        theirs.listen()
        before = os.stat(address).st_ino
        with sandbox.running(ready="another program is listening"):
            pass
        assert os.stat(address).st_ino == before
