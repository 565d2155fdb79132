import json
import shutil
import time
from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from engramory_desktop.messages import Refusal, UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.store.fields import read_fields
from engramory_desktop.upkeep.editing.saving import LARGEST_BODY, Fact
from tests.support.sandbox import lines, make_store, tree, write

TODAY = date.today().isoformat()
FACT = Fact("Small commits", "One change a commit", "feedback", "Keep them small.\nWhy: review.\nHow to apply: split.")


@pytest.fixture
def caller(sandbox):
    return Caller("dsh", str(sandbox.project), {})


@pytest.fixture
def save(service, caller):
    return lambda **changes: service.notes.save(caller, FACT._replace(**changes))


def findings(service, folder):
    return service.upkeep.examine(scanned(service.place_named(str(folder)))).findings


def code_of(job):
    with pytest.raises(Refusal) as caught:
        job()
    return caught.value.code


def test_the_first_save_makes_the_global_store_with_a_sound_note_under_its_heading(save, sandbox, service):
    store = sandbox.global_store
    assert save() == {"store": str(store), "file": "small-commits.md", "indexed": True}
    assert (
        "## feedback\n- [Small commits](small-commits.md) — One change a commit\n\n## project"
        in (store / "MEMORY.md").read_text()
    )
    assert findings(service, store) == ()
    assert service.history.changes(service.place_named(str(store)))[0].host == "dsh"


def test_a_chinese_user_gets_a_chinese_store(save, sandbox):
    sandbox.configure(language="zh")
    save(name="提交要小")
    assert "## 反馈\n- [提交要小](提交要小.md)" in (sandbox.global_store / "MEMORY.md").read_text()


def test_saving_again_updates_both_and_keeps_what_the_note_had(save, sandbox):
    old = "\ufeff---\nName: small_commits\ndescription: >\n  old\n  text\n"
    old += "tags: [a, b] # mine\nmetadata:\n  type: user\n  created: 2020/1/2\n---\nOld.\n"
    path = write(sandbox.global_store / "habits/commits.md", old.replace("\n", "\r\n"))
    index = write(sandbox.global_store / "MEMORY.md", "## User\r\n* [x](habits/commits.md) old\r\n\r\n## Feedback\r\n")
    assert save()["file"] == "habits/commits.md"
    head = f"name: Small commits\ndescription: One change a commit\ntype: feedback\nupdated: {TODAY}\n"
    new = f"\ufeff---\n{head}tags: [a, b] # mine\nmetadata:\n  created: 2020/1/2\n---\n{FACT.body}\n"
    assert path.read_bytes() == new.replace("\n", "\r\n").encode()
    assert (
        index.read_bytes().decode()
        == "## User\r\n\r\n## Feedback\r\n- [Small commits](habits/commits.md) — One change a commit\r\n"
    )


def test_names_that_only_look_alike_as_files_stay_apart(save):
    assert [save(name=name)["file"] for name in ("C++ style", "C# style", "c++-STYLE")] == [
        "c-style.md",
        "c-style-2.md",
        "c-style.md",
    ]


def test_scope_picks_the_store_and_a_known_name_keeps_its_own(save, sandbox):
    assert save(name="early", scope="repo")["store"].startswith(str(sandbox.home / ".engramory" / "projects"))
    project = make_store(sandbox.project / ".engramory-memory")
    assert [save(scope=scope)["store"] for scope in ("repo", "", "global")] == [
        str(project),
        str(project),
        str(sandbox.global_store),
    ]


def test_a_twin_and_missing_labels_are_pointed_out(save):
    save()
    assert "small-commits.md" in save(name="commit size", description="Small commits, one change each")["notice"]
    assert "notice" not in save(name="time zone", description="Lives in Lisbon")
    assert "Why:" in save(name="tabs", description="Indentation", body="Tabs.")["notice"]


def test_with_a_full_index_the_note_is_kept_and_compacting_makes_room(save, sandbox, service, caller):
    index = write(sandbox.global_store / "MEMORY.md", lines(200))
    reply = save()
    assert (reply["indexed"], index.read_text()) == (False, lines(200))
    assert "201 lines > 200" in reply["notice"]
    assert FACT.body in service.notes.read(caller, "small-commits")["text"]
    reply = service.notes.compact(caller, "")
    assert (reply["before"]["lines"], reply["after"]["state"]) == (200, "ok")
    assert save()["indexed"]


def test_an_agents_compaction_never_archives(service, caller, sandbox):
    for number in range(210):
        write(sandbox.global_store / f"{number}.md", "---\ntype: reference\n---\nx")
    write(sandbox.global_store / "MEMORY.md", "".join(f"- [{number}]({number}.md)\n" for number in range(210)))
    assert service.notes.compact(caller, "global")["after"] == {"lines": 210, "bytes": 3140, "state": "over"}
    notice = service.notes.save(caller, FACT._replace(scope="global"))["notice"]
    assert "ask the user to archive" in notice
    assert "memory_compact" not in notice  # It would do nothing.


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"body": "x" * (LARGEST_BODY + 1)}, "TOO_LARGE"),
        ({"name": "n" * 500}, "TOO_LARGE"),
        ({"body": "The key is sk-" + "aB3dE6gH9" * 5}, "SECRET"),
        ({"type": "secret\nscope: x"}, "INVALID"),
        ({"name": " \n"}, "INVALID"),
        ({"date": "03/04/2026"}, "INVALID"),
        ({"scope": "../.."}, "INVALID"),
    ],
)
def test_what_is_refused_writes_nothing(save, sandbox, changes, code):
    assert code_of(lambda: save(**changes)) == code
    assert tree(sandbox.home) == {}


TEXT = st.text(st.characters() | st.sampled_from("\n-:[]()#/.<`|"), max_size=30).map("a{}".format)


@settings(max_examples=60)
@given(TEXT, TEXT)
@example("../x", "a\n---\ntype: user")
@example("MEMORY", "- [b](b.md)\n## user")
@example("memory.md", "<!-- x")
@example("CON", "[[x]]")
@example("archive/x", "a\u2028b")
@example("a.sync-conflict-1 NSConflict", "x")
def test_no_name_or_description_adds_a_file_a_line_or_a_field(service, sandbox, name, description):
    home = sandbox.home / str(time.monotonic_ns())
    caller, store = Caller("dsh", None, {"DSH_HOME": str(home)}), home / ".engramory-memory"
    (file,) = {service.notes.save(caller, Fact(name, description, "reference", "Body."))["file"] for _ in range(2)}
    assert set(tree(home)) == {store / "MEMORY.md", store / file}
    assert file.lower() not in ("memory.md", "con.md")
    assert len((store / "MEMORY.md").read_text().splitlines()) == 10
    text = (store / file).read_text()
    fields = read_fields(text).values
    assert [*fields] == ["name", "description", "type", "updated", "created"]
    assert {key: str(value) for key, value in YAML(typ="safe").load(text.split("\n---\n")[0]).items()} == fields
    assert [(note.file, note.visible) for note in scanned(service.place_named(str(store))).notes] == [(file, True)]


def test_only_the_callers_own_stores_are_in_reach(service, caller, sandbox):
    other = make_store(sandbox.home / "other" / ".engramory-memory", ["theirs"])
    sandbox.configure(projects=[other.parent])
    sandbox.run("engramory", "search", "body")
    make_store(sandbox.global_store, ["ours"])
    (sandbox.global_store / "link.md").symlink_to(other / "theirs.md")
    assert [one["name"] for one in service.notes.search(caller, "body")["results"]] == ["ours"]
    for name in ("theirs", str(other / "theirs.md"), "../../other/.engramory-memory/theirs.md", "link", "MEMORY"):
        assert code_of(lambda: service.notes.read(caller, name)) == "NOT_FOUND"  # noqa: B023
        assert code_of(lambda: service.notes.forget(caller, name)) == "NOT_FOUND"  # noqa: B023


def test_forgetting_takes_the_pointer_along_and_history_can_undo_it(service, caller, sandbox):
    before = tree(make_store(sandbox.global_store, ["a", "b"]))
    assert service.notes.forget(caller, "A")["file"] == "a.md"
    assert (sandbox.global_store / "MEMORY.md").read_text() == "- [b](b.md)\n"
    place = service.place_named(str(sandbox.global_store))
    service.upkeep.revert(place, service.history.changes(place)[0].id)
    assert tree(sandbox.global_store) == before


def test_on_the_socket_readers_only_read_and_guests_get_nothing(sandbox):
    make_store(sandbox.global_store, ["a"])
    sandbox.configure(readerHosts=["codex"], companion=True, audience="social")

    def ask(method, host, session):
        params = {"host": host, "sessionId": session, "query": "a", **FACT._asdict(), "name": "a"}
        with sandbox.connect() as client:
            client.sendall(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": f"notes.{method}", "params": params}).encode() + b"\n"
            )
            error = json.loads(client.recv(65536)).get("error")
        assert str(sandbox.home) not in str(error)
        return error and error["data"]["code"]

    methods = "search", "read", "save", "compact", "forget"
    with sandbox.running():
        sandbox.call("session.message", host="codex", sessionId="own", source={"speaker": {"role": "owner"}})
        assert [ask(method, "dsh", "other") for method in methods] == ["MEMORY_CLOSED"] * 5
        assert [ask(method, "codex", "own") for method in methods] == [None, None, *["MEMORY_READER"] * 3]
        assert [ask(method, "dsh", "own") for method in methods] == [None] * 5


def test_a_save_makes_no_store_where_a_drive_belongs(save, sandbox):
    drive = sandbox.home / "drive"
    sandbox.configure(globalStore=make_store(drive / "memory"))
    save()
    drive.rename(sandbox.home / "unplugged")
    with pytest.raises(UserError, match="Offline"):
        save(name="later")
    assert not drive.exists()


def test_a_save_makes_the_global_store_anew_once_its_home_is_gone(save, sandbox):
    save()
    shutil.rmtree(sandbox.global_store.parent)
    assert save(name="later")["indexed"]


def test_a_note_on_c_overwrites_none_on_its_relatives(save):
    assert len({save(name=name)["file"] for name in ("C#", "C++", "C", "🙂", "note")}) == 5


def test_a_pointer_is_not_swallowed_by_a_code_block_that_was_never_closed(save, sandbox, service):
    write(sandbox.global_store / "MEMORY.md", "# Memory\n```\nmake test\n")
    assert save()["indexed"]
    assert findings(service, sandbox.global_store) == ()


def test_an_index_in_utf_16_is_left_as_it_is(save, sandbox, service, caller):
    data = lines(210).encode("utf-16")
    index = write(sandbox.global_store / "MEMORY.md", data[:200])
    reply = save()
    assert (reply["indexed"], "UTF-8" in reply["notice"], index.read_bytes()) == (False, True, data[:200])
    write(index, data)
    with pytest.raises(UserError, match="UTF-8"):
        service.notes.compact(caller, "")
    assert index.read_bytes() == data
