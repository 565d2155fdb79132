"""A long day for the real app: guard calls and file changes, after which it must hold no more than early on."""

import argparse
import json
import random
import sys
import tempfile
import time

from engramory_desktop.ipc.client import exchange, hook_frame
from engramory_desktop.ipc.jsonrpc import call
from tests.faults.machine import usage
from tests.support.sandbox import Sandbox, lines, make_store, note, wait_for, write

ROUNDS, WARM_UP = 10, 3
SETTLING_SECONDS = 35  # Before the two readings that count, so that judging losses and pruning are over in both.
STORES, NOTES = 20, 25
SLACK = {"memory": 5, "threads": 4, "descriptors": 4}


def guard_call(address, store, number):
    """From a new conversation every hundredth time. Every five-hundredth is denied."""
    is_too_long, session = number % 500 == 0, f"session-{number // 100}"
    path = store / ("MEMORY.md" if number % 3 or is_too_long else f"../code-{number}.py")
    arguments = {"file_path": str(path), "content": lines(201 if is_too_long else 100)}
    if number % 2:
        payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": arguments}
        payload |= {"session_id": session, "cwd": str(store.parent)}
        reply = exchange(address, hook_frame(["claude-code", "1", ""], json.dumps(payload).encode()), 30).decode()
    else:
        params = {"host": "dsh", "cwd": str(store.parent), "sessionId": session, "tool": "write"}
        reply = call(address, "guard.check", params | {"arguments": arguments}, 30)["decision"]
    assert ("deny" in reply) == is_too_long, reply


def change(store, number, chance):
    path, text = store / f"n{chance.randrange(NOTES)}.md", note("n", body=f"Version {number}.")
    action = chance.choices(["edit", "swap", "delete", "index", "folder"], [10, 5, 2, 2, 1])[0]
    if action == "swap":
        write(store / "staged", text).replace(path)
    elif action == "delete" and path.exists():
        path.unlink()
    elif action == "index":
        write(store / "MEMORY.md", f"{number}\n" + "".join(f"- [n](n{at}.md)\n" for at in range(NOTES)))
    elif action == "folder":  # A watch comes and goes with it.
        write(inner := store / f"folder-{number}" / "a.md", text)
        for folder in set(store.glob("folder-*")) - {inner.parent}:
            (folder / "a.md").unlink()
            folder.rmdir()
    else:
        write(path, text)


def at_rest(app, seconds):
    samples = []
    for _ in range(10 * seconds):
        time.sleep(0.1)
        samples.append(usage(app))
    return [min(column) for column in zip(*samples[-20:], strict=True)]


def soak(sandbox, calls, changes):
    names, chance = [f"n{at}" for at in range(NOTES)], random.Random(1)
    stores = [make_store(sandbox.home / f"p{at}" / ".engramory-memory", names) for at in range(STORES)]
    for store in stores:
        write(store / "folder-first" / "a.md", note("a"))
    sandbox.configure(projects=[store.parent for store in stores])
    address, changed = sandbox.socket, 0
    with sandbox.running() as app:
        wait_for(lambda: str(stores[-1]) in app.output())
        print("  calls  changes  memory (MB)  threads  descriptors")
        for number in range(1, calls + 1):
            guard_call(address, chance.choice(stores), number)
            while changed < number * changes // calls:
                change(chance.choice(stores), changed := changed + 1, chance)
            rounds, left = divmod(number, calls // ROUNDS)
            if not left:
                yield (held := at_rest(app, SETTLING_SECONDS if rounds in (WARM_UP, ROUNDS) else 2))
                print("{:7} {:8} {:12.1f} {:8} {:12}".format(number, changed, *held), flush=True)
    assert (sandbox.app / "logs" / "engramory.log").read_text().count("Traceback") == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--changes", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ed") as root:
        rounds = [*soak(Sandbox(root), options.calls, options.changes)]
    growth = {name: last - early for name, early, last in zip(SLACK, rounds[WARM_UP - 1], rounds[-1], strict=True)}
    for name, grown in growth.items():
        print(f"{name}: {grown:+.1f} since round {WARM_UP}, at most {SLACK[name]:+}")
    return any(grown > SLACK[name] for name, grown in growth.items())


if __name__ == "__main__":
    sys.exit(main())
