"""Input past each limit. `python -m tests.faults.limits TRIAL FOLDER` runs one trial under caps on memory and time.

A process that a trial starts has the same caps. With `--quick`, the largest inputs go only a little past their limits.
"""

import contextlib
import json
import os
import resource
import subprocess
import sys
import threading

from engramory_desktop.mcp_server.carrying import Carriers
from engramory_desktop.mcp_server.protocol import McpSession
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.store import pointers
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.editing.saving import Fact
from engramory_desktop.upkeep.history.diffs import diff_of
from tests.faults.machine import ask, serving, watch_count
from tests.support.calls import check_call, context_of
from tests.support.dream_model import DreamModel, completion
from tests.support.dream_rig import HERON, OWNER, Rig
from tests.support.sandbox import SCRIPTS, Sandbox, lines, make_store, note, wait_for, write

MIB = 2**20
CAPS = {resource.RLIMIT_DATA: 600 * MIB, resource.RLIMIT_CPU: 30}
HELLO = b'{"jsonrpc": "2.0", "id": 7, "method": "hello"}\n'
TRIALS = {}
IS_QUICK = __name__ == "__main__" and "--quick" in sys.argv
FLOOD = [b"x" * MIB] * (40 if IS_QUICK else 700)  # One line. In the full run it is larger than the cap on memory.


def trial(*rows):
    """Names the rows of the table of limits that it passes."""

    def register(run):
        TRIALS[run.__name__] = run, rows
        return run

    return register


def huge(path, start=""):
    """8 GiB that take no room."""
    os.truncate(write(path, start), 8 * 2**30)
    return path


def refusal(act, *arguments):
    try:
        act(*arguments)
    except UserError as error:
        return str(error)
    raise AssertionError("it was not refused")


def reply_to(client, *parts):
    for part in parts:
        client.sendall(part)
    with client.makefile("rb") as replies:
        return json.loads(replies.readline())


def code(reply):
    return reply["error"]["data"]["code"]


def caller(box, host="dsh"):
    return Caller(host, str(box.project), {}, "s")


@trial("A line on the socket", "Values in a line; their nesting", "Requests in a batch", "A hook's payload")
def messages(box, service):
    with box.running(), box.connect() as client:
        assert code(reply_to(client, *FLOOD, b"\n")) == "TOO_LARGE"
        values = 2_100_000 if IS_QUICK else 11_000_000
        assert code(reply_to(client, b"[" + b"{}," * values + b"0]\n")) == "TOO_LARGE"
        assert code(reply_to(client, b"[" * 1_000_000 + b"\n")) == "TOO_DEEP"
        assert "1 to 100" in reply_to(client, b"[" + b",".join([HELLO.strip()] * 101) + b"]\n")["error"]["message"]
        assert reply_to(client, HELLO)["id"] == 7
        assert box.check_write("data.json", '{"a\\\\": [0, "\\"]},' * 1_000_000) == {"decision": "allow"}
        client.sendall(b"HOOK 10 999999999999\n")
        assert client.recv(1) == b""


@trial("A line to the MCP server; its calls at once")
def mcp_server(box, service):
    ping = b'{"jsonrpc": "2.0", "id": 7, "method": "ping"}\n'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([SCRIPTS / "engramory", "mcp"], env=box.env, **pipes) as server:
        server.stdin.writelines([*FLOOD, b"\n", ping])
        refused, answered = map(json.loads, server.communicate()[0].splitlines())
    assert "at most" in refused["error"]["message"]
    assert answered["id"] == 7

    begun, release, replies = [], threading.Event(), []

    def slow_tool(name, arguments):
        begun.append(threading.get_ident())
        return str(release.wait(30)), False

    session = McpSession(lambda line: replies.append(json.loads(line)), slow_tool, Carriers({}))
    params = {"name": "memory_search", "arguments": {"query": "heron"}}
    for number in range(1_000):
        session.receive(json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}).encode())
    wait_for(lambda: len(begun) == 8)
    release.set()
    session.finish()
    assert len(set(begun)) == 8
    assert sorted(reply["id"] for reply in replies if "result" in reply) == list(range(1_000))


@trial("Long lines held at once")
def long_lines(box, service):
    with box.running(), contextlib.ExitStack() as stack:
        for _ in range(9 if IS_QUICK else 25):
            (last := stack.enter_context(box.connect())).sendall(b" " * 30 * MIB)
        assert code(reply_to(last)) == "BUSY"
        assert service.is_running()
        stack.close()
        wait_for(lambda: "result" in ask(box, "hello", padding=" " * 30 * MIB))


@trial("Clients at once")
def clients(box, service):
    resource.setrlimit(resource.RLIMIT_NOFILE, (2048, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    # Each thread's stack counts towards the cap on memory at its full size, however little of it is used.
    resource.setrlimit(resource.RLIMIT_STACK, (MIB // 4, MIB // 4))
    with box.running(), contextlib.ExitStack() as stack:
        for _ in range(1024):
            assert reply_to(stack.enter_context(box.connect()), HELLO)["id"] == 7
        for _ in range(50):
            assert code(reply_to(stack.enter_context(box.connect()))) == "BUSY"
        stack.close()
        wait_for(service.is_running)


@trial("A session's `history`; its ancestors", "`others`, `recent`", "A host's name, a session's id")
def sessions(box, service):
    with DreamModel() as model:
        rig = Rig(box, model)
        rig.configure(top={"companion": True, "audience": "social"})

        def audience(session):
            return rig.call("session.message", session, host="dsh", text="Hi.", source=OWNER)["audience"]

        for count, expected in ((100_000, "owner"), (100_001, "guest")):
            rig.open(str(count), history=[{"source": OWNER}] * count)
            assert audience(str(count)) == expected
        assert audience("s") == "owner"
        for depth in range(1, 33):
            rig.open("s" * (depth + 1), parent="s" * depth)
        assert (audience("s" * 32), audience("s" * 33)) == ("owner", "guest")
        for key in ("others", "recent"):
            assert code(rig.reply("context.get", host="dsh", **{key: [{}] * 100_001})) == "INVALID"
        assert code(rig.reply("session.open", "s" * 257, host="dsh")) == "INVALID"
        assert code(rig.reply("session.open", host="h" * 257)) == "INVALID"


@trial("A host's configuration file", "`settings.toml`")
def configuration(box, service):
    theirs = huge(box.home / ".claude" / "settings.json", "{}")
    result = box.run("engramory", "connect", "claude-code")
    assert (result.returncode, theirs.stat().st_size) == (1, 8 * 2**30)
    assert "larger than 32 MiB" in result.stderr
    huge(box.settings)
    assert "larger than 1 MiB" in str(service.settings_file.current().complaints[0])
    assert "larger than 1 MiB" in refusal(service.settings_file.update, {"maxLines": 5})
    write(box.settings, "stores = " + "[" * 500_000)
    assert "cannot be read" in str(service.settings_file.current().complaints[0])


@trial("Edits in a `MultiEdit`", "The result of an edit", "Work on a patch")
def edits(box, service):
    index = write(box.project / "MEMORY.md", "a\n")

    def multi_edit(new, count):
        edit = {"old_string": "a", "new_string": new, "replace_all": True}
        arguments = {"file_path": str(index), "edits": [edit] * count}
        return check_call(service, caller(box, "claude-code"), "MultiEdit", arguments)

    assert multi_edit("a\nb", 200).reason
    assert multi_edit("a\nb", 201).reason is None
    assert "past its cap" in multi_edit("a" * 1_000, 200).reason
    write(index, "".join(f"{number} \n" for number in range(100_000)))
    chunks = "".join(f"@@\n {number}\n+more\n" for number in range(2_000 if IS_QUICK else 100_000))
    patch = f"*** Begin Patch\n*** Update File: MEMORY.md\n{chunks}*** End Patch"
    assert check_call(service, caller(box, "codex"), "apply_patch", {"command": patch}).reason is None


@trial("An index that is read whole", "A note", "A file in history, or one that the app changes")
def files(box, service):
    folder = make_store(box.global_store)
    huge(folder / "MEMORY.md", lines(300))
    huge(folder / "a.md", note("a", body="heron " + " " * MIB + "egret "))
    (store,) = service.survey().stores
    assert "Only the first 1 MiB" in str(store.problem)
    assert (store.gauge.state, store.notes[0].description) == ("over", "About a")
    assert len(service.preview(store, "a.md")[0]) == MIB
    assert [len(service.search.find_afresh(word, [store.place], 5)) for word in ("heron", "egret")] == [1, 0]
    assert len(context_of(service, caller(box))[0]) < 30_000
    arguments = {"file_path": str(folder / "MEMORY.md"), "old_string": "entry 1\n", "new_string": ""}
    assert "too large" in check_call(service, caller(box), "edit", arguments).notice
    service.history.record(store.place)
    assert service.history.heads(store.place) == {}
    assert "larger than 4 MiB" in refusal(service.notes.forget, caller(box), "a")
    assert "too-large" in {finding.code for finding in service.upkeep.examine(store).findings}


@trial("Nesting in an index; a wikilink's name")
def markdown(box, service):
    for mark in ("> ", "- "):
        assert [len(find_pointers(mark * depth + "[a](a.md)")) for depth in (5, 100_000)] == [1, 0]
    assert [len(find_pointers(f"[[{'a' * length}]]")) for length in (300, 301, MIB)] == [1, 0, 0]


@trial("Markup in a file; a link's address")
def markup(box, service):
    shrink = 10 if IS_QUICK else 1
    pointers._LimitedTokens.left //= shrink
    table = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n"
    links = f"[b]: {'b' * 100_000}.md\n\n" + "[b] " * (200_000 // shrink)
    for rest in ("[" * (MIB // shrink), table * (700 // shrink), links):
        assert [pointer.target for pointer in find_pointers(f"[a](a.md)\n\n{rest}")] == ["a.md"]


@trial("A saved note's name, description, body", "A query", "Results of `notes.search`", "A diff")
def texts(box, service):
    make_store(box.global_store, [f"n{number}" for number in range(25)])
    for field in ("name", "description", "body"):
        fact = Fact("a", "a", "user", "a")._replace(**{field: "x" * 30 * MIB})
        assert "limit" in refusal(service.notes.save, caller(box), fact)
    for query, count in (("n3" + " " * 2_000 + "body " * 5 * MIB, 1), ("n3 " * 32 + "absent", 1), ("body", 20)):
        assert len(service.notes.search(caller(box), query)["results"]) == count
    before, after = (lines(200_000, text).replace("0\n", "\nsame\n").encode() for text in "ab")
    assert diff_of([FileEdit("a.md", before, after)]).count("\n@@ ") == 1


@trial("Dream's records; plans", "A record's title, content", "A message", "A model's reply")
def dream(box, service):
    with DreamModel() as model:
        rig = Rig(box, model)
        for field in ("title", "content"):
            given = {"kind": "decision", "title": "a", "content": "a", field: "x" * 20 * MIB}
            assert rig.refusal("records.create", **given) == "INVALID"
        rig.create()
        rig.tell("x " * 10 * MIB + HERON)
        assert [*map(len, rig.kept())] == [2_000]
        assert [bool(rig.recall(" " * gap + "Heron")) for gap in (19_000, 20_000)] == [True, False]
        model.script.append(completion("{}")._replace(ending="endless"))
        rig.dreaming.observe("s")
        assert rig.outcome() == "not-a-model"
        assert model.flooded < 64 * MIB
        with rig.book.writing() as db:
            numbers = "WITH RECURSIVE up (n) AS (SELECT 2 UNION SELECT n + 1 FROM up WHERE n < ?)"
            db.execute(
                f"{numbers} INSERT INTO records SELECT n, x'00', 'lesson', '', 0, 0, 0, n, NULL FROM up", [50_000]
            )
            db.execute(f"{numbers} INSERT INTO plans SELECT n, n, 'preview', NULL, '{{}}' FROM up", [257])
        assert rig.refusal("records.create", kind="decision", title="a", content="a") == "CAPACITY"
        assert rig.refusal("dream.preview") == "CAPACITY"


@trial(
    "Entries in a folder; folders in a store; names shown",
    "Depth of folders in a store",
    "Projects named by the settings and by agents' own lists",
)
def folders(box, service):
    wide, many, deep = (make_store(box.home / name) for name in ("wide", "many", "deep"))
    for number in range(6_300):
        write(wide / str(number % 3) / f"{number}.md", "")
    for number in range(600):
        write(many / str(number) / "b.md", "")
    for depth in range(1, 100):
        write(deep / ("d/" * depth) / "b.md", "")
    box.configure(stores=[wide, many, deep], projects=[box.home / f"p{number}" for number in range(10_000)])
    survey = service.survey()
    counts = {store.place.name: (len(store.notes), store.truncated) for store in survey.stores}
    assert counts == {"wide": (6_001, True), "many": (500, True), "deep": (4, False)}
    assert max(len(store.first_names().notes) for store in survey.stores) == 5_000
    assert "first 5000 projects" in str(survey.notices[0])


@trial("Watched folders in a store, on Linux")
def watches(box, service):
    folder = make_store(box.global_store)
    for number in range(100):
        write(folder / str(number) / "b.md", "")
    resource.setrlimit(resource.RLIMIT_STACK, (MIB, MIB))
    with serving(box) as app:
        wait_for(lambda: watch_count(app.process) == 64 + 1)  # One is for the settings.
        unwatched = [name for name in os.listdir(folder) if name.isdigit()][-1]
        for name in "cd":
            write(folder / unwatched / "b.md", note(name))
            wait_for(lambda name=name: name in app.shown("stores").get(str(folder), ()))
        assert watch_count(app.process) <= 64 + 1


if __name__ == "__main__":
    for kind, most in CAPS.items():
        resource.setrlimit(kind, (most, most))
    sandbox = Sandbox(sys.argv[2])
    sandbox.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    os.environ.update(sandbox.env)
    TRIALS[sys.argv[1]][0](sandbox, Service(sandbox.env))
    assert not any("Error" in log.read_text() for log in sandbox.app.glob("logs/*"))
