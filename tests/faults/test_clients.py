"""Clients of the app's socket that stall or talk nonsense."""

import contextlib
import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

from tests.faults.machine import save, serving, usage
from tests.support import quick
from tests.support.sandbox import lines, make_store, wait_for

HELLO = b'{"jsonrpc": "2.0", "id": 7, "method": "hello"}\n'
STALLS = (b"", HELLO[:10], b"HOOK 20 1000\nclaude-code", b"[" + b" " * 300_000, b"?\n" * 20_000)


def test_64_stalled_clients_and_40_mb_of_garbage_hold_up_no_one_and_leave_nothing_behind(sandbox):
    make_store(sandbox.global_store)

    def is_served():
        return sandbox.check_write("MEMORY.md", lines(201))["decision"] == "deny"

    def talk(client):
        client.sendall(random.Random(1).randbytes(quick.rounds(40, 4) * 1_000_000) + b"\n" + HELLO)
        client.shutdown(socket.SHUT_WR)

    with serving(sandbox) as app:
        assert is_served() and save(sandbox, "before")["result"]["indexed"]
        memory, threads, descriptors = usage(app.process)
        with ThreadPoolExecutor() as pool, contextlib.ExitStack() as stack:
            for number in range(64):
                stack.enter_context(sandbox.connect()).sendall(STALLS[number % len(STALLS)])
            client = stack.enter_context(sandbox.connect())
            talking = pool.submit(talk, client)
            for count, line in enumerate(stack.enter_context(client.makefile("rb"))):
                assert count % 10_000 or is_served()
                last = line
            talking.result()
            assert json.loads(last)["id"] == 7
            assert save(sandbox, "during")["result"]["indexed"]
        wait_for(lambda: (now := usage(app.process))[1] <= threads + 4 and now[2] <= descriptors + 8)
        assert usage(app.process)[0] < memory + 30
