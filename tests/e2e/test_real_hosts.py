"""The real Claude Code and dsh against a scripted model: what we predict is what they do."""

import re

import pytest

from engramory_desktop.hosts.claude_code.measure import counted_lines
from engramory_desktop.hosts.claude_code.memory import ClaudeMemory
from engramory_desktop.hosts.registry import read_call
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import cap_for
from tests.support.editors import perform
from tests.support.hosts import run_claude, run_dsh
from tests.support.sandbox import write

FILES = ["a\nb\nc b\n", "a\r\nb\r\nc b\r\n", "\ufeffa\nb\n", "\ufeff中文\r\nb\r\n", "a\nb"]
CHANGES = [
    ("b", "x\n字", True),
    ("b", "", True),
    ("b", "$&", False),
    ("a\nb", "1\r\n2\n3", False),
    ("", "x", False),
    ("zz", "x", False),
]
COMMON = [(file, *change) for file in FILES for change in CHANGES] + [
    (" \r\n", "", "x\ny", False),
    ("\u2028", "", "x", False),
]
MIXED = [(file, "b", "x\ny", True) for file in ("a\r\nb\r\nc\n", "a\r\na\r\nb\nc\r\n", "a\nb\r\nc\n")]
QUOTES = [
    ("“q” it’s\n", '"q"', '"z" it\'s', False),
    ("it’s\n", "it's", '"z" it\'s', False),
    ('"q"\n', "“q”", "“z”", False),
]


def edits(cases):
    return [(file, {"old_string": old, "new_string": new, "replace_all": every}) for file, old, new, every in cases]


def differential(sandbox, run, host, read, tool, cases, modelled):
    """`modelled` of the cases also check the stand-in editors on which the property-based test relies."""
    paths = [write(sandbox.project / f"{number}.md", file) for number, (file, _) in enumerate(cases)]
    key = "path" if tool == "str_replace_editor" else "file_path"
    calls = [{key: str(path), **arguments} for path, (_, arguments) in zip(paths, cases, strict=True)]
    run(
        sandbox.env,
        sandbox.project,
        [step for call in calls for step in ((read, {"file_path": call[key]}), (tool, call))],
    )
    for number, (path, call, (file, _)) in enumerate(zip(paths, calls, cases, strict=True)):
        result = read_call(host, tool, call).writes[0].edit(file)
        predicted, real = (result.text() if result else file).encode(), path.read_bytes()
        assert (len(predicted), predicted.count(b"\n")) == (len(real), real.count(b"\n")), (file, call, predicted, real)
        if number < modelled:
            perform(write(path, file), tool, call)
            assert path.read_bytes() == real, (file, call)


def test_claude_codes_edit(sandbox):
    differential(sandbox, run_claude, "claude-code", "Read", "Edit", edits(COMMON + MIXED + QUOTES), len(COMMON))


def test_dshs_edit(sandbox):
    differential(sandbox, run_dsh, "dsh", "read", "edit", edits(COMMON + MIXED + QUOTES), 1000)


def test_dshs_str_replace_editor(sandbox):
    commands = [{"command": "insert", "insert_line": line, "new_str": "N\n"} for line in (0, 1, 3, 9)]
    commands += [
        {"command": "str_replace", "old_str": "a\nb", "new_str": "x"},
        {"command": "str_replace", "old_str": "a"},
    ]
    cases = [(file, command) for file in FILES for command in commands]
    differential(sandbox, run_dsh, "dsh", "read", "str_replace_editor", cases, 1000)


def numbered(count, width, ending="\n", letter="x"):
    return "".join(f"L{number:03}{letter * width}{ending}" for number in range(count))


@pytest.mark.parametrize(
    "index",
    [
        numbered(210, 5),
        numbered(150, 196),
        numbered(150, 196, "\r\n"),
        numbered(150, 196, letter="中"),
        numbered(150, 98, letter="😀"),
        "<!-- note -->\r\n" + numbered(150, 196, "\r\n"),
        "\ufeff---\na: b\n---\n\n\n" + numbered(210, 5),
        "a\n\n<!-- one\n\ntwo -->\n\n- b\n  <!-- kept -->\n```\n<!-- kept -->\n```\n<!-- c --> d\n" + numbered(210, 5),
    ],
    ids=["lines", "characters", "crlf", "chinese", "emoji", "crlf and comment", "frontmatter", "comments"],
)
def test_the_cut_is_where_claude_code_really_cuts(sandbox, index):
    data = write(sandbox.claude_memory() / "MEMORY.md", index).read_bytes()
    cut = cap_for(Settings(), ClaudeMemory.cap).cut_line(data)
    loaded = re.findall(r"^> (L\d{3})", run_claude(sandbox.env, sandbox.project).heard(), re.MULTILINE)
    assert loaded == [line[:4] for number, line in counted_lines(data) if number < cut and line.startswith("L")]


def test_a_long_projects_memory_is_where_claude_code_looks(sandbox):
    project = sandbox.home / ("长" * 60) / ("name😀" * 25)
    project.mkdir(parents=True)
    write(sandbox.claude_memory(project) / "MEMORY.md", "remembered fact")
    assert "remembered fact" in run_claude(sandbox.env, project).heard()
    assert [(store["name"], store["stranded"]) for store in sandbox.status()["stores"]] == [(project.name, False)]
