import json

import pytest

from engramory_desktop.hosts.dsh.home import language
from engramory_desktop.hosts.registry import read_call
from tests.support.sandbox import lines, write

BIG = lines(250)


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "denied"),
    [
        ("dsh", "write", {"file_path": "other.md", "path": "MEMORY.md", "content": BIG}, True),
        ("dsh", "write", {"file_path": "MEMORY.md", "content": "small", "file_text": BIG}, False),
        ("dsh", "edit", {"file_path": "other.md", "path": "MEMORY.md", "old_string": "one", "new_string": BIG}, False),
        ("dsh", "edit", {"file_path": "MEMORY.md", "old_string": "one", "new_string": "1", "content": BIG}, False),
        ("dsh", "str_replace_editor", {"command": "create", "path": "new/MEMORY.md", "file_text": BIG}, True),
        ("dsh", "str_replace", {"path": "MEMORY.md", "old_str": "one", "new_str": BIG}, True),
        (
            "dsh",
            "str_replace",
            {"file_path": "MEMORY.md", "old_str": "one", "new_str": "1", "old_string": "two", "new_string": BIG},
            True,
        ),
        ("dsh", "insert", {"file_path": "MEMORY.md", "insert_line": 1.0, "new_string": BIG}, True),
        ("someone-else", "write", {"file_path": "MEMORY.md", "content": BIG}, True),
        ("claude-code", "Write", {"file_path": "MEMORY.md", "file_text": BIG}, True),
        ("claude-code", "Edit", {"file_path": "new/MEMORY.md", "old_string": "", "new_string": BIG}, True),
        ("claude-code", "Edit", {"file_path": "MEMORY.md", "old_string": "", "new_string": BIG}, False),
    ],
)
def test_each_tool_is_read_by_its_own_arguments(sandbox, check, host, tool, arguments, denied):
    write(sandbox.project / "MEMORY.md", "one\ntwo\n")
    assert bool(check(tool, host, **arguments).reason) == denied


def test_a_multi_edit_is_judged_by_its_last_result(sandbox, check):
    write(sandbox.project / "MEMORY.md", "one\n")
    edits = [{"old_string": "one", "new_string": BIG}, {"old_string": BIG, "new_string": "two"}]
    assert [bool(check("MultiEdit", "claude-code", file_path="MEMORY.md", edits=edits[:n]).reason) for n in (1, 2)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("arguments", [None, 5, [], {"file_path": 5}, {"file_path": "a\0b", "content": ""}])
def test_odd_arguments_name_no_file(arguments):
    assert read_call("dsh", "write", arguments).writes == ()


def test_dshs_language(sandbox):
    home = sandbox.home / ".dsh"
    assert language(str(home)) is None
    write(home / "settings.yaml", "locale:\n  preference: en\n")
    write(home / "profiles/broken/cordis.patch.yml", "- id: locale\n\t{")
    assert language(str(home)) == "en"
    row = json.dumps({"id": "locale", "config": {"preference": "zh"}})
    write(home / "profiles/web/cordis.patch.yml", f"- id: other\n  config: !!js process.env.X\n- {row}\n")
    assert language(str(home)) == "zh"
