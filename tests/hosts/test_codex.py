import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.registry import read_call
from tests.support.sandbox import ROOT, lines, write

INDEX = ".engramory-memory/MEMORY.md"
# What each captured call writes, and whether that passes a cap of 15 bytes.
CAPTURED = {
    "pre-tool-patch-add": ({INDEX: "# Memory\n- [Tabs](tabs.md) - prefers tabs\n"}, False),
    "pre-tool-patch-update": ({INDEX: "# Memory\n- [Tabs](tabs.md) - prefers tabs in Go\n"}, False),
    "pre-tool-patch-code-mode": ({"cm": "x\n"}, True),
    "pre-tool-patch-move": ({"mv": None, "dest": "x\n"}, True),
    "pre-tool-patch-multi": ({"del": None, "two": "y\n"}, True),
}


def enveloped(body):
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


def added(count):
    return "\n".join(["+new"] * count)


def predicted(tool, arguments, project):
    results = {}
    for one in read_call("codex", tool, arguments, str(project)).writes:
        file = project / one.path
        result = one.edit(file.read_bytes().decode() if file.is_file() else None)
        results[one.path] = result and result.text()
    return results


@pytest.mark.parametrize(
    ("body", "denied"),
    [
        pytest.param(f"*** Add File: MEMORY.md\n{added(201)}", True, id="add"),
        pytest.param(f"*** Add File: MEMORY.md\n{added(200)}", False, id="add up to the cap"),
        pytest.param(f"*** Add File: new/MEMORY.md\n{added(201)}", True, id="add a new index"),
        pytest.param(f"*** Add File: other.md\n{added(201)}", False, id="add another file"),
        pytest.param(f"*** Update File: MEMORY.md\n-- entry 5\n{added(2)}", True, id="update"),
        pytest.param(f"*** Update File: MEMORY.md\n-- entry 5\n{added(1)}", False, id="update up to the cap"),
        pytest.param(f"*** Update File: MEMORY.md\n-absent\n{added(9)}", False, id="update without a match"),
        pytest.param(f"*** Update File: draft.md\n*** Move to: MEMORY.md\n{added(2)}", True, id="move onto"),
        pytest.param(f"*** Update File: draft.md\n*** Move to: MEMORY.md\n{added(1)}", False, id="move up to the cap"),
        pytest.param(f"*** Update File: MEMORY.md\n*** Move to: old.md\n{added(9)}", False, id="move away"),
        pytest.param("*** Delete File: MEMORY.md", False, id="delete"),
        pytest.param(f"*** Delete File: draft.md\n*** Update File: MEMORY.md\n{added(1)}", True, id="second of two"),
        pytest.param(f"*** Delete File: no.md\n*** Update File: MEMORY.md\n{added(1)}", False, id="the other fails"),
    ],
)
def test_a_patch_is_judged_by_what_it_leaves_in_the_index(sandbox, check, body, denied):
    write(sandbox.project / "MEMORY.md", lines(200))
    write(sandbox.project / "draft.md", lines(199))
    reason = check("apply_patch", "codex", command=enveloped(body)).reason
    assert "201 lines > 200" in reason if denied else reason is None


@pytest.mark.parametrize("file", sorted(ROOT.glob("tests/payloads/codex/pre-tool-*")), ids=lambda file: file.stem)
def test_captured_payloads(sandbox, check, file):
    sandbox.configure(maxBytes=15)
    for name, content in {INDEX: "# Memory\n- [Tabs](tabs.md) - prefers tabs\n", "mv": "a\n", "del": ""}.items():
        write(sandbox.project / name, content)
    if file.stem == "pre-tool-patch-add":
        (sandbox.project / INDEX).unlink()
    payload = json.loads(file.read_text("utf-8"))
    tool, arguments = payload["tool_name"], payload["tool_input"]
    results, passes = CAPTURED.get(file.stem, ({}, True))
    assert predicted(tool, arguments, sandbox.project) == results
    assert (check(tool, "codex", **arguments).reason is None) == passes


@pytest.mark.parametrize(
    "command",
    [None, 5, ["apply_patch"], "", "*** Begin Patch", enveloped(""), enveloped("*** Add File: a\0/MEMORY.md\n+x")],
)
def test_odd_arguments_name_no_file(check, command):
    assert read_call("codex", "apply_patch", {"command": command}).writes == ()
    assert check("apply_patch", "codex", command=command).reason is None


HEADERS = [f"*** {kind}: " for kind in ("Add File", "Update File", "Delete File", "Move to")]
NAMES = st.sampled_from(["f", "g", "no", "f/", ".", "", "a\0"])
BODY = st.sampled_from(["@@", "@@ a", "*** End of File", "*** End Patch", "", " a", "-a", "-", "+x", "\r"])
OPERATION = st.builds(
    lambda header, name, body: "\n".join([header + name, *body]),
    st.sampled_from(HEADERS),
    NAMES,
    st.lists(BODY | st.text(max_size=3), max_size=4),
)


@given(file=st.text("a \r\n\ufeff") | st.text(), patch=st.lists(OPERATION).map("\n".join).map(enveloped) | st.text())
def test_no_patch_raises(sandbox, file, patch):
    write(sandbox.project / "f", file)
    write(sandbox.project / "g", "a\n")
    for one in read_call("codex", "apply_patch", {"command": patch}, str(sandbox.project)).writes:
        one.edit(file)
        one.edit(None)


LINE = st.text("ab字 -+@", max_size=3)


@given(st.lists(LINE), st.lists(LINE), st.lists(LINE), st.lists(LINE), st.sampled_from(["\n", "\r\n"]))
def test_an_exact_chunk_replaces_its_lines(sandbox, before, old, new, after, ending):
    old = ["unique", *old]
    write(sandbox.project / "f", "".join(line + ending for line in before + old + after))
    chunk = "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
    results = predicted("apply_patch", {"command": enveloped(f"*** Update File: f\n{chunk}")}, sandbox.project)
    assert results == {"f": "".join(line + ending for line in before + new + after)}
