import os
import tracemalloc

import pytest

from tests.support.sandbox import lines, write


@pytest.fixture
def index(sandbox):
    return sandbox.project / "MEMORY.md"


def test_exactly_at_the_cap_passes_with_a_notice(check, index):
    assert check("write", file_path=index, content=lines(150))[:2] == (None, None)
    decision = check("write", file_path=index, content=lines(200))
    assert decision.reason is None
    assert "200 lines > 150" in decision.notice
    assert check("write", file_path=index, content="x" * 25600).reason is None


def test_an_overfull_index_comes_down_in_steps(check, index):
    write(index, lines(240))
    decision = check("write", file_path=index, content=lines(220))
    assert decision.reason is None
    assert "220 lines > 200" in decision.notice


def test_fewer_bytes_do_not_excuse_more_lines(check, index):
    write(index, "x" * 30_000)
    reason = check("write", file_path=index, content=lines(250, "y" * 105)).reason
    assert "250 lines > 200" in reason
    assert "bytes" not in reason
    assert "shrinking write always passes" in reason


def test_a_denial_says_what_to_compact(check, index, sandbox):
    write(index.with_name("twice.md"), "")
    text = "[a](twice.md)\n[b](./twice.md)\n[c](gone.md)\n" + "wordy " * 50 + "\n" + lines(196)
    write(index, text)
    reason = check("write", file_path=index, content=text + "more\n").reason
    for expected in ('line 4 "wordy', "duplicate pointers to: twice.md.", "dead pointers to: gone.md.", "`unguarded`"):
        assert expected in reason
    sandbox.configure(indexPath=index)
    assert "unguarded" not in check("write", file_path=index, content=text + "more\n").reason


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit", {}),
        ("edit", {"old_string": 1, "new_string": "x"}),
        ("str_replace_editor", {"command": "undo_edit"}),
        ("insert", {"new_str": "x"}),
    ],
)
def test_an_edit_that_cannot_be_worked_out_is_denied_only_when_already_over(check, index, tool, arguments):
    write(index, lines(200))
    assert check(tool, file_path=index, path=index, **arguments).reason is None
    write(index, lines(201))
    assert "shrinking whole-file write" in check(tool, file_path=index, path=index, **arguments).reason


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read", {}),
        ("str_replace_editor", {"command": "view"}),
        ("bash", {"content": lines(400)}),
        ("write", {"content": 5}),
        (None, {}),
    ],
)
def test_reads_unknown_tools_and_malformed_calls_pass(check, index, tool, arguments):
    write(index, lines(300))
    assert check(tool, file_path=index, path=index, **arguments)[:2] == (None, None)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path.name)])
def test_what_is_not_a_regular_file_is_never_read(check, index, make):
    edit = {"file_path": index, "old_string": "a", "new_string": lines(300)}
    assert check("edit", **edit)[:2] == (None, None)
    make(index)
    assert check("write", file_path=index, content=lines(201)).reason
    assert check("edit", **edit).reason is None
    assert "not checked" in check("edit", **edit).notice


def test_above_the_read_limit_only_bytes_are_judged(check, index):
    write(index, "x" * 2_000_000)
    assert check("write", file_path=index, content=lines(5000)).reason is None
    assert "2000001 bytes > 25600" in check("write", file_path=index, content="x" * 2_000_001).reason
    assert check("edit", file_path=index, old_string="x", new_string="xx", replace_all=True).reason is None


def test_the_current_size_is_the_raw_size_whatever_the_encoding(check, index):
    write(index, b"\xff" * 26_000)
    assert check("write", file_path=index, content="x" * 26_000).reason is None
    assert "26001 bytes" in check("write", file_path=index, content="x" * 25_998 + "\ud800").reason


@pytest.mark.parametrize(("host", "tool"), [("dsh", "edit"), ("claude-code", "Edit"), ("claude-code", "MultiEdit")])
def test_a_replace_all_of_a_gigabyte_is_denied_without_being_built(check, index, host, tool):
    write(index, "x" * 1000)
    edit = {"old_string": "x", "new_string": "y" * 1_000_000, "replace_all": True}
    tracemalloc.start()
    reason = check(tool, host, file_path=index, edits=[edit, edit], **edit).reason
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "1000000000 bytes > 25600" in reason
    assert peak < 10_000_000
