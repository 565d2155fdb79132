"""Other agents' memories are found, and measured as those agents measure them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.codex.summary import SUMMARY_CAP
from engramory_desktop.hosts.openclaw.cutting import rule_for
from engramory_desktop.hosts.openclaw.settings import parse_json5
from engramory_desktop.store.cap import utf16_units
from tests.support import quick
from tests.support.agent_memories import codex, entries, gemini, hermes, numbered, openclaw, prose
from tests.support.sandbox import lines, make_store, write

OWN_FORMATS = {"codex": codex, "openclaw": openclaw, "hermes": hermes}


def only_store(sandbox, *arguments, env=None):
    (store,) = sandbox.status(*arguments, env=env)["stores"]
    return store


def test_all_four_are_listed_with_their_agents_id_and_searched(sandbox):
    folders = {"gemini-cli": gemini(sandbox)} | {kind: make(sandbox) for kind, make in OWN_FORMATS.items()}
    stores = {store["kind"]: store for store in sandbox.status()["stores"]}
    assert {kind: store["path"] for kind, store in stores.items()} == {kind: str(at) for kind, at in folders.items()}
    assert [note["file"] for note in stores["openclaw"]["notes"]] == ["MEMORY.md", "USER.md", "memory/2026-03-01.md"]
    assert [loaded["entries"] for loaded in stores["hermes"]["loaded"]] == [8, 2]
    assert stores["gemini-cli"]["project"]["name"] == "shop"

    def found(words):
        return {
            hit["store"] for hit in json.loads(sandbox.run("engramory", "search", words, "--json").stdout)["results"]
        }

    assert found("zeppelin") == set(map(str, folders.values()))
    assert found("vacuum") == {str(folders[kind]) for kind in OWN_FORMATS}
    assert found("walrus") == set()


@pytest.mark.parametrize("kind", OWN_FORMATS)
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_copy_that_is_named_by_hand_is_recognised(sandbox, kind, is_listed):
    folder = OWN_FORMATS[kind](sandbox, sandbox.root / "copy")
    if is_listed:
        sandbox.configure(stores=[folder])
    assert only_store(sandbox, *([] if is_listed else [folder]))["kind"] == kind


def test_a_part_of_a_workspace_stands_for_it_but_a_store_of_ours_inside_does_not(sandbox):
    folder = openclaw(sandbox)
    for part in ("memory", "USER.md"):
        assert only_store(sandbox, folder / part)["path"] == str(folder)
    assert only_store(sandbox, make_store(folder / "shop" / "notes"))["kind"] == "folder"


@pytest.mark.parametrize(
    ("make", "variable", "below"),
    [
        (codex, "CODEX_HOME", "memories"),
        (openclaw, "OPENCLAW_STATE_DIR", "workspace"),
        (hermes, "HERMES_HOME", "memories"),
    ],
)
def test_a_moved_home_is_followed(sandbox, make, variable, below):
    folder = make(sandbox, sandbox.root / "moved" / below)
    assert only_store(sandbox, env={variable: str(folder.parent)})["path"] == str(folder)


def test_gemini_has_no_cap(sandbox):
    entries = lines(quick.rounds(3_000, 300), "-" + " entry" * quick.rounds(1, 20))  # Past both of Claude Code's caps.
    index = write(gemini(sandbox) / "MEMORY.md", entries + "- [z](zeppelin.md)\n")
    store = only_store(sandbox)
    assert (store["index"]["state"], store["index"]["maxLines"], store["notes"][0]["visible"]) == ("ok", None, True)
    assert sandbox.run("engramory", "check", index).returncode == 0
    assert "nothing to compact" in sandbox.run("engramory", "compact", index.parent, "--apply").stdout
    write(index.parent / "extra.md", "A note with no pointer.\n")
    assert sandbox.run("engramory", "doctor", index.parent, "--fix").returncode == 0
    assert "extra.md" in index.read_text()


def test_codex_loses_the_middle_of_its_summary_and_its_handbook_has_no_cap(sandbox):
    folder = codex(sandbox)
    write(folder / "memory_summary.md", numbered(1_000, "fact 25"))  # Each line takes 24 bytes.
    write(folder / "MEMORY.md", lines(900))
    index = only_store(sandbox)["index"]
    assert (index["state"], index["maxBytes"], index["cutLine"], index["cutEndLine"]) == ("over", 10_000, 209, 792)
    assert "leaves out the middle, lines 209 to 792" in sandbox.run("engramory", "status").stdout
    checked = sandbox.run("engramory", "check", folder / "memory_summary.md")
    assert (checked.returncode, "209 to 792" in checked.stdout) == (2, True)
    assert sandbox.run("engramory", "check", folder / "MEMORY.md").returncode == 0


def test_openclaw_uses_the_configured_workspaces_and_limits(sandbox):
    main, work = openclaw(sandbox, sandbox.home / "clawd"), openclaw(sandbox, sandbox.home / "clawd" / "work")
    settings = """// Written by hand.
    {agents: {defaults: {workspace: '~/clawd', bootstrapMaxChars: 3000,},
              list: [{id: "main"}, {id: "work", bootstrapMaxChars: 9000, /* less */ bootstrapTotalMaxChars: 8000}]}}"""
    write(sandbox.home / ".openclaw" / "openclaw.json", "\ufeff" + settings.replace("\n", "\r\n"))
    for name, length in {
        "AGENTS.md": 1_000,
        "SOUL.md": 500,
        "IDENTITY.md": 200,
        "USER.md": 200,
        "BOOTSTRAP.md": 100,
    }.items():
        write(work / name, "x" * length)
    caps = {one["path"]: [file["maxCharacters"] for file in one["loaded"]] for one in sandbox.status()["stores"]}
    assert caps == {str(main): [3_000, 3_000], str(work): [6_000, 4_000]}


def test_hermes_is_measured_by_its_settings_and_cuts_nothing(sandbox):
    folder = hermes(sandbox, sandbox.home / ".hermes" / "profiles" / "work" / "memories")
    write(folder.parent / "config.yaml", "memory:\n  user_char_limit: 8\n")
    write(folder / "USER.md", "\ufeff" + entries(["大肥鱼🐟", "two", "two"]).replace("\n", "\r\n") + "\r\n")
    store = only_store(sandbox)
    memory, user = store["loaded"]
    assert (store["name"], memory["maxCharacters"], memory["state"]) == ("Hermes / work", 2_200, "ok")
    assert (user["characters"], user["entries"], user["state"], user["cutLine"]) == (10, 2, "over", None)
    assert "adds nothing until it is shorter" in sandbox.run("engramory", "doctor", folder).stdout


@pytest.mark.parametrize(
    ("make", "spoil", "reason"),
    [
        (openclaw, lambda index: index.unlink(), "There is no MEMORY.md"),
        (openclaw, lambda index: (index.unlink(), index.symlink_to("SOUL.md")), "is a link"),
        (openclaw, lambda index: write(index, "word " * 1_000_000), "larger than 4 MiB"),
        (openclaw, lambda index: write(index, prose().encode("utf-16")), "not UTF-8"),
        (openclaw, lambda index: write(index.parents[1] / "openclaw.json", "{agents: ["), "cannot be read"),
        (hermes, lambda index: write(index, prose() * 10), "not in Hermes's layout"),
        (hermes, lambda index: write(index.parents[1] / "config.yaml", "memory: ["), "cannot be read"),
        (codex, lambda index: index.parent.rename(index.parents[1] / "memories_v2"), "layout"),
    ],
)
def test_what_cannot_be_measured_is_shown_with_the_reason(sandbox, make, spoil, reason):
    spoil(make(sandbox) / "MEMORY.md")
    assert reason in only_store(sandbox)["problem"]


TEXTS = st.builds(lambda unit, count: unit * count, st.text("a 鱼🐟\n", min_size=1, max_size=7), st.integers(0, 4_000))


@given(TEXTS)
def test_codex_keeps_whole_characters_of_each_end(text):
    data = text.encode()
    span = SUMMARY_CAP.left_out(data)
    assert (span is None) == (len(data.strip()) <= 10_000)
    for kept in (data[: span[0]].lstrip(), data[span[1] :].rstrip()) if span else ():
        assert 4_997 <= len(kept.decode().encode()) <= 5_000


@given(TEXTS, st.integers(300, 9_000))
def test_openclaw_keeps_three_parts_of_the_start_to_one_of_the_end(text, most):
    data = text.encode()
    span = rule_for("MEMORY.md").left_out(data, most)
    assert (span is None) == (utf16_units(text.rstrip()) <= most)
    if span:
        head, tail = utf16_units(data[: span[0]].decode()), utf16_units(data.rstrip()[span[1] :].decode())
        assert most - 120 < head + tail < most
        assert abs(head - 3 * tail) < 12


@given(
    st.recursive(
        st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
    )
)
def test_openclaws_settings_may_be_any_json(value):
    assert parse_json5(json.dumps(value, indent=1)) == value


def test_a_pin_gives_agents_the_file_that_it_names(sandbox, service):
    sandbox.configure(indexPath=openclaw(sandbox) / "USER.md")
    context = service.owner_context(str(sandbox.project), "dsh")
    assert ("Call her Bea" in context, "Miso" in context) == (True, False)
    assert only_store(sandbox)["index"]["maxCharacters"] == 4_000


def test_review_names_the_file_that_is_over_its_cap_and_shows_entries_without_separators(sandbox):
    folder = hermes(sandbox)
    write(folder / "USER.md", "She flies a zeppelin.")
    sandbox.run("engramory", "review")
    write(folder / "USER.md", "She flies a zeppelin.\n§\n" + "x" * 1_400)
    said = sandbox.run("engramory", "review").stdout
    assert "Hermes's USER.md is over the cap: 1424 / 1375 characters." in said
    assert "+ xxx" in said
    assert "§" not in said
