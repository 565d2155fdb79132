import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.registry import read_call
from tests.support.sandbox import ROOT, lines, write

FULL = lines(199) + "  - [Tabs](tabs.md): prefers tabs\n"


def predicted(file, old, new, every):
    arguments = {"file_path": "f", "old_string": old, "new_string": new, "allow_multiple": every}
    (one,) = read_call("gemini-cli", "replace", arguments).writes
    result = one.edit(file)
    return result and result.text()


@pytest.mark.parametrize(
    ("tool", "arguments", "denied"),
    [
        ("write_file", {"content": lines(201)}, True),
        ("write_file", {"content": lines(200)}, False),
        ("write_file", {"content": lines(250) + "(rest of code ...)"}, False),
        ("replace", {"old_string": "prefers", "new_string": "a\nb"}, True),
        ("replace", {"old_string": "prefers", "new_string": "a"}, False),
        ("replace", {"old_string": "\t- [Tabs](tabs.md): prefers tabs", "new_string": "a\nb"}, True),
        ("replace", {"old_string": "- [Tabs] (tabs.md)", "new_string": "a\nb"}, True),
        ("replace", {"old_string": "- [Tabs](tabs.md): perfers tabs", "new_string": "a\nb"}, True),
        ("replace", {"old_string": "absent", "new_string": "a\nb"}, False),
        ("replace", {"old_string": "", "new_string": lines(250)}, False),
        ("replace", {"old_string": "entry", "new_string": "a\nb", "allow_multiple": True}, True),
        ("replace", {"old_string": "entry", "new_string": "a\nb", "expected_replacements": 199}, False),
    ],
)
def test_a_call_is_judged_by_what_it_leaves_in_the_index(sandbox, check, tool, arguments, denied):
    write(sandbox.project / "MEMORY.md", FULL)
    reason = check(tool, "gemini-cli", file_path="MEMORY.md", **arguments).reason
    assert "lines > 200" in reason if denied else reason is None


def test_replace_finds_a_bare_name_deeper_unless_the_folder_has_its_own(sandbox, check):
    deeper = write(sandbox.project / "deep/dir/MEMORY.md", FULL)
    edit = {"file_path": "MEMORY.md", "old_string": "prefers", "new_string": "a\nb"}
    decision = check("replace", "gemini-cli", **edit)
    assert "201 lines > 200" in decision.reason
    assert decision.path == str(deeper)
    write(sandbox.project / "MEMORY.md", "prefers\n")
    assert check("replace", "gemini-cli", **edit).reason is None


@pytest.mark.parametrize("file", sorted(ROOT.glob("tests/payloads/gemini-cli/pre-tool-*")), ids=lambda file: file.stem)
def test_captured_payloads(sandbox, check, file):
    sandbox.configure(maxBytes=15)
    write(sandbox.project / ".engramory-memory/MEMORY.md", "prefers tabs")
    payload = json.loads(file.read_text("utf-8").replace("/home/user/proj", sandbox.project.as_posix()))
    reason = check(payload["tool_name"], "gemini-cli", **payload["tool_input"]).reason
    assert "bytes > 15" in reason if file.stem in ("pre-tool-edit", "pre-tool-write") else reason is None


@pytest.mark.parametrize("tool", ["write_file", "replace"])
@pytest.mark.parametrize("path", [None, 5, ["MEMORY.md"], "", "\0"])
def test_an_odd_path_names_no_file(tool, path):
    arguments = {"file_path": path, "content": "x", "old_string": "a", "new_string": "b"}
    assert read_call("gemini-cli", tool, arguments).writes == ()


@pytest.mark.parametrize("arguments", [{}, {"old_string": 5, "new_string": "x"}, {"old_string": "x", "new_string": []}])
def test_an_edit_that_cannot_be_worked_out_is_denied_only_past_the_cap(sandbox, check, arguments):
    for count in (200, 201):
        write(sandbox.project / "MEMORY.md", lines(count))
        assert bool(check("replace", "gemini-cli", file_path="MEMORY.md", **arguments).reason) == (count > 200)


ODD = st.text("a(. \t\r\n\u2028\ufeff😀\ud800", max_size=30) | st.text()
PATH = st.text("a@%2./\\\0\ud800") | st.text()


@given(st.sampled_from(["write_file", "replace"]), PATH, st.none() | ODD, ODD, ODD, st.booleans())
def test_no_call_raises(sandbox, tool, path, file, old, new, every):
    arguments = {"file_path": path, "content": new, "old_string": old, "new_string": new, "allow_multiple": every}
    for one in read_call("gemini-cli", tool, arguments, str(sandbox.project)).writes:
        one.edit(file)


PLAIN = st.text("ab字 $&\n", max_size=8)


@given(st.lists(PLAIN, min_size=2), PLAIN.filter(bool), PLAIN, st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_an_exact_match_is_replaced_literally(parts, old, new, every, ending):
    file = old.join(parts) + "end\n"
    accepted = old != new and (every or file.count(old) == 1)
    expected = (file.replace(old, new).removesuffix("\n") + "\n").replace("\n", ending) if accepted else None
    assert predicted(file.replace("\n", ending), old, new, every) == expected
