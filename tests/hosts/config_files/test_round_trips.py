"""Whatever a file holds, adding our part keeps it, adding again changes nothing, and removing gives the same bytes."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.json_hooks import JsonHooks
from engramory_desktop.hosts.config_files.json_tools import JsonApprovals, JsonServer
from engramory_desktop.hosts.config_files.marked_block import MarkedBlock
from engramory_desktop.hosts.config_files.part import Parts
from engramory_desktop.hosts.config_files.server_entry import MODULE
from engramory_desktop.hosts.config_files.toml_default import TomlDefault
from engramory_desktop.hosts.config_files.toml_server import TomlServer
from engramory_desktop.hosts.dsh.inserted_row import InsertedRow, ServerRow
from engramory_desktop.hosts.dsh.patch_text import load

OURS = {"hooks": [{"type": "command", "command": "import engramory_desktop.relay as r '中'"}]}
THEIRS = {"matcher": "x", "hooks": [{"type": "command", "command": 'engramory_desktop/relay "// {[,"'}]}
HOOKS = JsonHooks({"Start": OURS, "Stop": OURS}, comments=True)
ROW = InsertedRow({"id": "engramory-bridge", "name": "file:///a%20b.mjs", "config": {"command": ['it\'s # 中 "x"']}})
ENTRY = {"command": 'C:\\it\'s # "中"', "args": ["-m", MODULE], "tools": {"save": {"mode": "approve"}}}
ROWS_OF_DSH = Parts(ROW, ServerRow({"id": "tools", "config": {"serverName": "ours", **ENTRY}}))
TOML = Parts(TomlServer("ours", ENTRY), TomlDefault("grace", 5, "why"))


def round_trip(part, text):
    receipt = {"existed": True}
    added = part.added(text, receipt)
    assert part.is_in(added)
    assert not part.is_in(text)
    assert part.added(added, receipt) == added
    assert part.removed(added, json.loads(json.dumps(receipt))) == text
    return added


@st.composite
def spelt(draw, value):
    """JSON with any spacing and comments."""

    def gap():
        return draw(st.sampled_from(["", "", " ", "\n", "\n  ", "\n\t", " // a, [b]\n", " /* c } */ "]))

    if isinstance(value, dict | list):
        keys = [f"{json.dumps(key)}{gap()}:" for key in value] if isinstance(value, dict) else [""] * len(value)
        items = value.values() if isinstance(value, dict) else value
        inside = ",".join(key + draw(spelt(item)) for key, item in zip(keys, items, strict=True)) or gap()
        return gap() + ("{%s}" if isinstance(value, dict) else "[%s]") % inside + gap()
    return gap() + json.dumps(value) + gap()


GROUPS = st.lists(st.just(THEIRS), max_size=2)
DOCUMENTS = st.fixed_dictionaries(
    {},
    optional={
        "a": st.just(1),
        "hooks": st.fixed_dictionaries({}, optional={"Start": GROUPS, "Other": GROUPS}),
        "z": st.just([]),
    },
)


@given(DOCUMENTS.flatmap(spelt) | st.sampled_from(["", "\n", "// only a comment"]), st.sampled_from(["\n", "\r\n"]))
def test_json(text, ending):
    text = text.replace("\n", ending)
    added = round_trip(HOOKS, text)
    expected = json.loads(jsonc.without_comments(text).strip() or "{}")
    for event in ("Start", "Stop"):
        expected.setdefault("hooks", {}).setdefault(event, []).append(OURS)
    assert jsonc.load(added, comments=True) == expected
    assert "\r\n" not in text or added.count("\n") == added.count("\r\n")


@given(
    st.permutations([OURS, THEIRS, {"hooks": OURS["hooks"] + THEIRS["hooks"]}]).flatmap(
        lambda groups: spelt({"hooks": {"Stop": groups}})
    )
)
def test_only_ours_goes_from_a_file_that_the_user_rearranged(text):
    removed = HOOKS.removed(text, {})
    assert [group["hooks"] for group in jsonc.load(removed, comments=True)["hooks"]["Stop"]] == [THEIRS["hooks"]] * 2
    assert len(list(HOOKS.positions(HOOKS.added(text, {})))) == 2


def test_repair_keeps_the_position_of_the_users_hooks():
    old = {"hooks": [{"command": "/old/python import engramory_desktop.relay as r"}]}
    repaired = json.loads(HOOKS.added(json.dumps({"hooks": {"Stop": [old, THEIRS], "Gone": [old]}}), {}))
    assert repaired == {"hooks": {"Stop": [OURS, THEIRS], "Start": [OURS]}}


EXAMPLE = "\n```\n<!-- engramory:begin -->\nmine\n<!-- engramory:end -->\n```\n"
ROWS = [
    "- id: a # why",
    "- id: b\n  config:\n    key: !!js process.env.X\n    'q': \"d\"",
    "# a comment",
    "",
    "- {id: c,  disabled: true}",
    "- insert:\n  - id: d",
]


@given(
    st.lists(st.sampled_from(ROWS), max_size=4),
    st.sampled_from(["", "  "]),
    st.sampled_from(["", "\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_yaml(rows, indent, last, ending):
    text = "\n".join(indent + line if line else "" for row in rows for line in row.split("\n"))
    count = sum(row.startswith("-") for row in rows)
    text = (text + ("" if count else "\n[] # empty") + last).replace("\n", ending)
    assert len(load(round_trip(ROW, text))) == count + 1
    assert len(load(round_trip(ROWS_OF_DSH, text))) == count + 2


@pytest.mark.parametrize(
    "text",
    ["# a\n[\n  # b\n]\n", "# a\n--- []\n", "# a\n---\n- id: a\n...\n", "[{id: a}]  # c\n", "[\n  {id: a},\n  # c\n]"],
)
def test_yaml_in_brackets_or_with_document_marks(text):
    round_trip(ROW, text)
    round_trip(ROWS_OF_DSH, text)


def test_a_comment_below_our_row_stays():
    assert ROW.removed(ROW.added("- id: a\n", {}) + "    # mine\n", {}) == "- id: a\n    # mine\n"


@pytest.mark.parametrize(
    "text", ["[{id: a, config: {key: !!js 1+1}}] # note\n", "- id: a\n  key: !!js 1+1 # note\n...\n", "# note !!js\n"]
)
def test_yaml_that_cannot_be_edited_by_lines_keeps_its_tags_and_stays_a_list(text):
    added = ROW.added(text, {})
    removed = ROW.removed(added, {"existed": True})
    assert (ROW.is_in(added), ROW.is_in(removed)) == (True, False)
    assert all("!!js" in version and "# note" in version for version in (added, removed))
    assert len(load(removed, may_be_blank=False)) == len(load(text))


@given(
    st.lists(st.sampled_from(["# Rules", "text", "\n", "<!-- other -->", EXAMPLE]), max_size=6).map("".join),
    st.sampled_from(["\n", "\r\n"]),
)
def test_marked_block(text, ending):
    text = text.replace("\n", ending)
    assert round_trip(MarkedBlock("one\n<!-- engramory:end -->\ntwo"), text).startswith(text)


SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.just({}),
        "mcpServers": st.sampled_from([{}, {"theirs": {"args": []}}]),
        "permissions": st.fixed_dictionaries(
            {}, optional={"allow": st.sampled_from([[], ["Bash"], ["save", "Bash"]]), "deny": st.just([])}
        ),
    },
)


@given(SETTINGS.flatmap(spelt) | st.sampled_from(["", "\n"]), st.sampled_from(["\n", "\r\n"]))
def test_a_server_and_approvals_in_json(text, ending):
    text = jsonc.without_comments(text).replace("\n", ending)
    parts = Parts(HOOKS, JsonServer("ours", ENTRY), JsonApprovals(["save", "read"]))
    before, after = json.loads(text.strip() or "{}"), json.loads(round_trip(parts, text))
    assert after["mcpServers"] == before.get("mcpServers", {}) | {"ours": ENTRY}
    assert sorted(after["permissions"]["allow"]) == sorted(
        {*before.get("permissions", {}).get("allow", ()), "save", "read"}
    )


@given(SETTINGS.flatmap(spelt))
def test_a_server_in_json_with_comments(text):
    added = round_trip(Parts(HOOKS, JsonServer("ours", ENTRY, comments=True)), text)
    assert jsonc.load(added, comments=True)["mcpServers"]["ours"] == ENTRY


TOP = ["#:schema x", "a = nan # why", "grace = 0", 's = """\n[mcp_servers.ours]\n"""', "l = [\n[1],\n]", "", "  "]
TABLES = ["[mcp_servers]", '[mcp_servers."theirs"]\ncommand = "x"', "[[many]]", "# [mcp_servers.ours]", ""]


@given(
    st.lists(st.sampled_from(TOP), unique=True),
    st.lists(st.sampled_from(TABLES), unique=True),
    st.sampled_from(["", "\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_toml(top, tables, last, ending):
    text = ("\n".join(top + tables) + last).replace("\n", ending)
    added = round_trip(TOML, text)
    assert tomllib.loads(added)["mcp_servers"]["ours"] == ENTRY
    assert tomllib.loads(added)["grace"] == (0 if "grace = 0" in top else 5)
    assert "\r\n" not in text or added.count("\n") == added.count("\r\n")


def test_toml_that_was_rearranged_keeps_what_is_not_ours():
    ours = f'[mcp_servers."ours"]\nargs = [\n  "{MODULE}",\n]\nenabled = false\n'
    text = ours + "# mine\n[projects.a]\nx = 1\n\n[mcp_servers.ours.env]\n'A B' = 'c'\n"
    assert TOML.removed(text, {}) == "# mine\n[projects.a]\nx = 1\n"
    assert tomllib.loads(TOML.added(text, {}))["mcp_servers"]["ours"] == ENTRY | {"enabled": False, "env": {"A B": "c"}}


def test_toml_with_its_servers_in_braces_is_not_broken():
    with pytest.raises(ValueError, match="a table of its own"):
        TOML.added('mcp_servers = {theirs = {command = "x"}}\n', {})
