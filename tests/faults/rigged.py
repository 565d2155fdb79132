"""The `engramory` command, on a machine that can be made to misbehave.

Its first argument holds the faults as JSON. Each line on stdin changes them, and is answered on the descriptor
`replies` with what a window would show.
"""

import builtins
import ctypes
import errno
import importlib
import io
import json
import os
import signal
import sys
import threading
import time

# Under a limit on file size, Python would leave cut-off bytecode files behind, and every later import of them fails.
sys.dont_write_bytecode = True
faults = json.loads(sys.argv.pop(1))
shown = {"stores": {}, "notices": [], "alerts": [], "prunes": 0}


def hang_on_drive():
    """Every way to a file stands still below the folder `hung`, as on a network drive whose server has gone."""

    def waiting(real):
        def call(path=".", *more, **named):
            while (hung := faults.get("hung")) and not isinstance(path, int) and os.fsdecode(path).startswith(hung):
                time.sleep(0.05)
            return real(path, *more, **named)

        return call

    for name in ("stat", "lstat", "open", "scandir", "listdir", "readlink", "access", "mkdir"):
        setattr(os, name, waiting(getattr(os, name)))
    builtins.open = io.open = waiting(io.open)


def shift_clock():
    real = time.time
    time.time = lambda: real() + faults["clock"]


def ration_watches():
    from watchdog.observers import inotify_c

    real = inotify_c.inotify_add_watch

    def add_watch(*arguments):
        if faults["no_watches"]:
            ctypes.set_errno(errno.ENOSPC)
            return -1
        return real(*arguments)

    inotify_c.inotify_add_watch = add_watch


def kill_at_a_swap():
    """At the `kill_at`th renaming or deletion of a note."""

    def count(event, arguments):
        if event in ("os.rename", "os.remove") and str(arguments[event == "os.rename"]).endswith(".md"):
            faults["kill_at"] -= 1
            if faults["kill_at"] < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)


def obey_modes():
    """Gives up root's right to write whatever a file's mode says."""
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    sets[0] &= ~0b10  # CAP_DAC_OVERRIDE, among those in effect.
    assert libc.capset(header, sets) == 0


def shorten_waits():
    """Set the constants that `waits` names. A name starts in `service`, or with a dot in the package above it."""
    for path, seconds in faults["waits"].items():
        module, _, name = path.rpartition(".")
        module = importlib.import_module(f".{module}", "engramory_desktop.service")
        assert hasattr(module, name), path
        setattr(module, name, seconds)


def report():
    from engramory_desktop.cli.serving import Terminal
    from engramory_desktop.service.history.recording import History

    def show_snapshot(_, snapshot):
        shown["notices"] = [*map(str, snapshot.notices)]
        shown["stores"] = {
            store.place.path: str(store.problem) if store.problem else sorted(note.name for note in store.notes)
            for store in snapshot.stores
        }

    def prune(*arguments, real=History.prune):
        real(*arguments)
        shown["prunes"] += 1

    def answer():
        for line in io.FileIO(0, closefd=False):
            faults.update(json.loads(line))
            os.write(faults["replies"], json.dumps(shown).encode() + b"\n")

    Terminal.show_snapshot, History.prune = show_snapshot, prune
    Terminal.show_alert = lambda _, alert: shown["alerts"].append(str(alert.title))
    threading.Thread(target=answer, daemon=True).start()


if __name__ == "__main__":
    from engramory_desktop import relay
    from engramory_desktop.cli.main import main

    for key, rig in {
        "obeys_modes": obey_modes,
        "waits": shorten_waits,
        "replies": report,
        "hung": hang_on_drive,
        "clock": shift_clock,
        "no_watches": ration_watches,
        "kill_at": kill_at_a_swap,
    }.items():
        if key in faults:
            rig()
    (relay.run if faults.get("as_hook") else main)()
