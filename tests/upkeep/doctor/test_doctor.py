import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.projects.places import place_at
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.scan import Scanner
from engramory_desktop.upkeep.doctor import file_checks
from engramory_desktop.upkeep.doctor.examination import Doctor
from tests.support.sandbox import lines, write
from tests.upkeep.test_secrets import noise

LABELS = "Fact.\n**Why:** a reason.\n**How to apply:** a way.\n"
POINTER = "- [a](a.md) — hook\n"
COPY = ".sync-conflict-20260305-101010-ABCDEFG.md"
needs_links = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")


def full_note(body=LABELS, **changes):
    fields = {"name": "a", "description": "About it", "type": "feedback", "created": "2026-03-05"}
    fields |= {"updated": "2026-03-06"} | changes
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items() if value) + f"---\n{body}"


def markers(ours, theirs, base=""):
    return f"{'<' * 7} HEAD\n{ours}{base and '|' * 7 + ' base' + chr(10) + base}{'=' * 7}\n{theirs}{'>' * 7} topic\n"


def make(sandbox, files, folder=".engramory-memory"):
    """A sound store of one note, with these files on top. None leaves a file out."""
    for file, content in ({"MEMORY.md": POINTER, "a.md": full_note()} | files).items():
        if content is not None:
            write(sandbox.project / folder / file, content)
    return sandbox.project / folder


def scan(folder, kind="project"):
    return Scanner(place_at(str(folder), kind, Settings())).scan()


def examine(folder, history=(), schema=True, kind="project", doctor=None):
    return (doctor or Doctor()).examine(scan(folder, kind), schema=schema, in_history=history.__contains__)


def brief(findings):
    return [(finding.code, finding.file, finding.line) for finding in findings]


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


SOUND = {
    "plain": {},
    "bom and crlf": {
        "MEMORY.md": "\ufeff" + POINTER.replace("\n", "\r\n"),
        "a.md": "\ufeff" + full_note().replace("\n", "\r\n"),
    },
    "letter case": {
        "a.md": full_note("WHY: x\nhow to Apply: y", type="Feedback", scope="Repo").replace("name", "Name")
    },
    "other dates": {"a.md": full_note(created="2026年3月5日", updated='"2026-03-05T10:00:00Z"')},
    "dates in words": {"a.md": full_note(created="5 March 2026", updated="2026/3/6")},
    "chinese labels": {"a.md": full_note("**为什么**：原因。\n怎么用：方法。")},
    "labels as headings": {"a.md": full_note("## Why\nx\n## How to apply\ny")},
    "labels in one line": {"a.md": full_note("Fact. Why: x. How to apply: y.")},
    "labels that go on": {"a.md": full_note("- Why it matters: x\n- How to apply it: y")},
    "companion type": {"a.md": full_note("We talked.", type="moment")},
    "type under metadata": {"a.md": full_note(type="", metadata="\n  type: project")},
    "type by heading": {"a.md": full_note("x", type=""), "MEMORY.md": "## 用户\n" + POINTER},
    "archive list": {"MEMORY.md": "- [old](archive/list.md)\n", "archive/list.md": "- [a](../a.md)\n"},
    "whatever is set aside": {"archive/b.md": "", "archive/c.md": "[[gone]]", "templates/t.md": "", ".x/y.md": ""},
    "markers as an example": {"a.md": full_note(LABELS + "````\n```\n" + markers("x\n", "y\n") + "````\n")},
    "setext heading": {"a.md": full_note(LABELS + "\nSummary\n=======\n"), "MEMORY.md": "Summary\n=======\n" + POINTER},
    "replacement character": {"a.md": full_note(LABELS + "It printed \ufffd.")},
    "pointers in code": {"MEMORY.md": POINTER + "\n`[x](x.md)` <!-- [y](y.md) --> [z](https://example.org/z.md)\n"},
    "two different pointers": {"MEMORY.md": POINTER + "- again [a](./a.md#top)\n- prose\n- prose\n"},
    "wikilinks": {
        "MEMORY.md": "- [[Nice Name]]\n",
        "a.md": full_note(LABELS + "[[A]] [[nice name|it]] [[old]] [[MEMORY]] `[[code]]`", name="Nice Name"),
        "archive/old.md": "x",
    },
    "brackets that are no wikilinks": {"a.md": full_note(LABELS + "if [[ -f x ]], [[1, 2]], [[:alpha:]] ![[a.png]]")},
    "empty": {"MEMORY.md": "", "a.md": None},
}
FAULTY = {
    "dangling": ({"MEMORY.md": POINTER + "- [b](b.md)\n"}, ("dangling", "MEMORY.md", 2)),
    "dangling wikilink": ({"MEMORY.md": POINTER + "- [[b]]\n"}, ("dangling", "MEMORY.md", 2)),
    "unindexed": ({"sub/b.md": full_note()}, ("unindexed", "sub/b.md", None)),
    "no index": ({"MEMORY.md": None}, ("unindexed", "a.md", None)),
    "list with no pointer": ({"MEMORY.md": "", "archive/list.md": "[a](../a.md)"}, ("unindexed", "a.md", None)),
    "repeated line": ({"MEMORY.md": POINTER + POINTER.strip()}, ("duplicate", "MEMORY.md", 2)),
    "empty note": ({"a.md": "\ufeff \n"}, ("unreadable", "a.md", 1)),
    "gbk": ({"a.md": full_note("中文").encode("gbk")}, ("unreadable", "a.md", 8)),
    "utf-16": ({"a.md": full_note().encode("utf-16-le")}, ("unreadable", "a.md", 1)),
    "utf-16 index": ({"MEMORY.md": POINTER.encode("utf-16")}, ("unreadable", "MEMORY.md", 1)),
    "never closed": ({"a.md": "---\nname: a\n"}, ("unreadable", "a.md", 1)),
    "copy": ({"a" + COPY: "x"}, ("conflict", "a" + COPY, None)),
    "copy alone": ({"a.md": None, "a" + COPY: "x"}, ("conflict", "a" + COPY, None)),
    "markers": ({"a.md": markers(full_note(), full_note("x\n"))}, ("conflict", "a.md", 1)),
    "markers in the index": ({"MEMORY.md": "\n" + markers(POINTER, POINTER)}, ("conflict", "MEMORY.md", 2)),
    "secret in code": ({"a.md": full_note(f"{LABELS}```\nghp_{noise(36)}\n```")}, ("secret", "a.md", 12)),
    "secret in the archive": ({"archive/b.md": f"ghp_{noise(36)}"}, ("secret", "archive/b.md", 1)),
    "no name": ({"a.md": full_note(name="")}, ("schema", "a.md", 1)),
    "no description": ({"a.md": full_note(description="")}, ("schema", "a.md", 1)),
    "unknown type": ({"a.md": full_note(type="banana")}, ("schema", "a.md", 1)),
    "no such day": ({"a.md": full_note(created="2026-02-30")}, ("schema", "a.md", 5)),
    "not updated": ({"a.md": full_note(updated="")}, ("schema", "a.md", 1)),
    "bad scope": ({"a.md": full_note(scope="team")}, ("schema", "a.md", 7)),
    "no why": ({"a.md": full_note("That is why it is.\nHow to apply: y")}, ("schema", "a.md", 1)),
    "no how": ({"a.md": full_note("Why: x", type="project")}, ("schema", "a.md", 1)),
    "late frontmatter": ({"a.md": "\n" + full_note()}, ("schema", "a.md", 1)),
    "outside": ({"MEMORY.md": POINTER + "- [b](../b.md)\n"}, ("outside", "MEMORY.md", 2)),
    "wikilink": ({"a.md": full_note(LABELS + "[[b]]\n[[b]]")}, ("wikilink", "a.md", 11)),
    "too large": ({"a.md": full_note(LABELS + "x" * FILE_LIMIT)}, ("too-large", "a.md", None)),
}


@pytest.mark.parametrize("case", SOUND)
def test_a_store_that_works_gets_no_findings(sandbox, case):
    assert examine(make(sandbox, SOUND[case])) == []


@pytest.mark.parametrize("case", FAULTY)
def test_one_fault_is_one_finding(sandbox, case):
    files, expected = FAULTY[case]
    (finding,) = examine(make(sandbox, files))
    assert brief([finding]) == [expected]
    assert (finding.severity == "hint") == (finding.code in ("outside", "wikilink", "too-large"))
    assert noise(10) not in f"{finding.message} {finding!r}"


def test_over_the_cap_the_cut_and_the_hidden_notes_are_named(sandbox):
    (finding,) = examine(make(sandbox, {"MEMORY.md": POINTER + lines(199) + "- [b](b.md)\n", "b.md": full_note()}))
    assert (finding.code, finding.line, finding.fixes) == ("over-cap", 201, ("compact",))
    assert "201" in str(finding.message)
    assert str(finding.message).endswith(": b.md")


def test_restoring_is_offered_only_for_what_history_has(sandbox):
    store = make(sandbox, {"MEMORY.md": POINTER + "- [b](./b%20b.md)\n- [c](c.md)\n"})
    assert [(finding.target, finding.fixes) for finding in examine(store, history={"b b.md"})] == [
        ("./b b.md", ("restore", "archive-line")),
        ("c.md", ("archive-line",)),
    ]


def test_the_schema_holds_only_in_stores_of_that_name_and_can_be_left_out(sandbox):
    files = {"a.md": "Only a body."}
    assert len({finding.key for finding in examine(make(sandbox, files))}) == 5
    assert examine(make(sandbox, files), schema=False) == []
    assert examine(make(sandbox, files, "memory"), kind="claude-code") == []


@needs_links
@pytest.mark.parametrize("file", ["a.md", "MEMORY.md"])
def test_a_link_is_named_and_not_read(sandbox, file):
    store = make(sandbox, {file: None})
    (store / file).symlink_to(write(sandbox.root / "elsewhere.md", f"ghp_{noise(36)}"))
    assert brief(examine(store)) == [("link", file, None)]


@needs_links
def test_a_pointer_through_a_linked_folder_leaves_the_store(sandbox):
    store = make(sandbox, {"MEMORY.md": POINTER + "- [b](out/b.md)\n"})
    (store / "out").symlink_to(write(sandbox.root / "out" / "b.md", "x").parent)
    assert brief(examine(store)) == [("outside", "MEMORY.md", 2)]


def test_names_that_differ_only_in_case(sandbox):
    store = make(sandbox, {"A.md": full_note(), "MEMORY.md": POINTER + "- [A](A.md)\n"})
    are_two = len(list(store.iterdir())) == 3
    assert brief(examine(store)) == [("duplicate", "a.md", None)] * are_two


@pytest.mark.parametrize(
    "ignoring", [".gitignore", ".git/info/exclude", ".engramory-memory/.gitignore"], ids=["project", "local", "within"]
)
def test_a_project_store_must_be_ignored_in_some_way(sandbox, ignoring):
    store = make(sandbox, {})
    git(sandbox.project, "init")
    assert [(finding.code, finding.fixes) for finding in examine(store)] == [("not-ignored", ("ignore",))]
    assert examine(store, kind="global") == []
    write(sandbox.project / ignoring, "*\n" if ignoring.startswith(store.name) else ".engramory-*\n")
    assert examine(store) == []


def test_a_missing_store_has_no_findings(sandbox):
    assert examine(sandbox.global_store, kind="global") == []


def test_problems_come_first_and_keys_outlast_shifted_lines(sandbox):
    index = POINTER + "- [o](../o.md)\n" + "- [b](b.md)\n" * 3
    before = examine(make(sandbox, {"MEMORY.md": index, "z.md": full_note(LABELS + f"ghp_{noise(36)}\n" * 2)}))
    after = examine(make(sandbox, {"MEMORY.md": lines(3) + index}))
    assert [finding.severity for finding in before] == ["problem"] * 8 + ["hint"]
    assert len({finding.key for finding in before}) == 9
    assert [finding.key for finding in after] == [finding.key for finding in before]


def test_another_secret_in_the_same_place_is_another_finding(sandbox):
    keys = {examine(make(sandbox, {"archive/b.md": f"ghp_{noise(36, seed=seed)}"}))[0].key for seed in (1, 2)}
    assert len(keys) == 2


def test_only_changed_files_are_read_again(sandbox, monkeypatch):
    store, doctor, read = make(sandbox, {"a.md": full_note(LABELS + "[[b]]")}), Doctor(), []
    for file in store.iterdir():
        os.utime(file, (1e9, 1e9))
    assert [finding.code for finding in examine(store, doctor=doctor)] == ["wikilink"]
    real = file_checks.read_file
    monkeypatch.setattr(file_checks, "read_file", lambda root, file: read.append(file) or real(root, file))
    write(store / "b.md", full_note())
    assert [finding.code for finding in examine(store, doctor=doctor)] == ["unindexed"]
    assert read == ["b.md"]


PIECES = [
    "---\n",
    "name: a\n",
    "[[b]]",
    "[x](x.md)",
    POINTER,
    "```\n",
    "\r",
    "\n",
    "<<<<<<<\n",
    "=======\n",
    ">>>>>>>\n",
]
CONTENT = st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3), max_size=12).map(b"".join)


@settings(max_examples=100)
@given(CONTENT, CONTENT)
def test_any_content_gives_distinct_findings_on_real_lines(sandbox, index, note):
    files = {"MEMORY.md": index, "a.md": note}
    found = examine(make(sandbox, files))
    assert len({finding.key for finding in found}) == len(found)
    assert all(1 <= (one.line or 1) <= files[one.file].count(b"\n") + 1 and str(one.message) for one in found)
