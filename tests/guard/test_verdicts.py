"""For random indexes and edits, the verdict is the one that follows from really performing the edit."""

import io
import re

from hypothesis import event, given, settings
from hypothesis import strategies as st

from engramory_desktop.guard.edits import Splice
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import Size, cap_for
from tests.support.editors import perform
from tests.support.sandbox import write


def texts(*atoms, most=14):
    return st.lists(
        st.sampled_from(["a", "b", "cd", "中", "😀", "\n", "\n", " ", "\u2028", "$&", *atoms]), max_size=most
    ).map("".join)


@st.composite
def cases(draw):
    tool = draw(
        st.sampled_from(["write", "Write", "edit", "edit", "str_replace", "insert", "Edit", "Edit", "MultiEdit"])
    )
    by_claude = tool[0].isupper()
    plain = draw(texts(most=24) if by_claude else texts("\r\n", most=24))
    index = draw(st.sampled_from(["", "\ufeff"])) + (re.sub("\r?\n", "\r\n", plain) if draw(st.booleans()) else plain)

    def edit():
        start = draw(st.integers(0, len(plain)))
        old = draw(st.just(plain[start : start + draw(st.integers(1, 4))]) | texts(most=2))
        return {"old_string": old, "new_string": draw(texts("\r\n")), "replace_all": draw(st.booleans())}

    if tool in ("write", "Write"):
        arguments = {"content": draw(texts("\r\n", most=24))}
    elif tool == "str_replace":
        old, new, _ = edit().values()
        tool, arguments = "str_replace_editor", {"command": tool, "old_str": old, "new_str": new}
    elif tool == "insert":
        tool, arguments = (
            "str_replace_editor",
            {"command": tool, "insert_line": draw(st.integers(-1, 6)), "new_str": draw(texts())},
        )
    else:
        arguments = {"edits": [edit(), edit()]} if tool == "MultiEdit" else edit()
    return index, tool, arguments


def measured(path):
    data = path.read_bytes()
    return {"lines": len(io.BytesIO(data).readlines()), "bytes": len(data)}


@settings(max_examples=1000)
@given(cases(), st.integers(1, 5), st.integers(1, 40))
def test_the_verdict_follows_from_performing_the_edit(sandbox, check, case, max_lines, max_bytes):
    index, tool, arguments = case
    path, caps = write(sandbox.project / "MEMORY.md", index), {"lines": max_lines, "bytes": max_bytes}
    env = {"ENGRAMORY_HARD": str(max_lines), "ENGRAMORY_HARD_BYTES": str(max_bytes)}
    decision = check(
        tool, "claude-code" if tool[0].isupper() else "dsh", env=env, file_path=path, path=path, **arguments
    )
    before = measured(path)
    perform(path, tool, arguments)
    offending = [
        f"{size} {unit} > {caps[unit]}" for unit, size in measured(path).items() if size > max(caps[unit], before[unit])
    ]
    event("denied" if offending else "allowed")
    assert re.findall(r"\d+ \w+ > \d+", decision.reason or "") == offending


@given(st.lists(texts(), min_size=2, max_size=5), texts())
def test_arithmetic_gives_the_size_of_the_text_that_it_does_not_build(parts, filler):
    cap = cap_for(Settings())
    splice = Splice(["x" * (cap.read_limit + 1) + parts[0], *parts[1:]], filler)
    data = splice.text().encode()
    assert splice.size(cap) == Size(len(io.BytesIO(data).readlines()), len(data))
