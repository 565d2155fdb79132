"""Ways to lead to a note that the doctor accepts, and the hints about a file's text."""

import pytest

from tests.support.sandbox import lines
from tests.upkeep.doctor.test_doctor import LABELS, POINTER, brief, examine, full_note, make, scan

FORMS = {"plain": lambda text: text, "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}
RULE = "- Run the linter before every commit\n"


@pytest.fixture(params=FORMS)
def found(request, sandbox):
    def found(files):
        store = make(sandbox, {file: FORMS[request.param](text) for file, text in files.items()})
        return brief(examine(store, schema=False))

    return found


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("see `cache.md`", "cache.md"),
        ("Login flow: auth.md", "auth.md"),
        ("- Details are in **Auth.md**.", "auth.md"),
        ("| login | ./auth.md#top |", "auth.md"),
        ("(.engramory-memory/auth.md)", "auth.md"),
        ("See auth.md", "web/auth.md"),
        (r"See web\auth.md", "web/auth.md"),
        ("登录见登录流程.md。", "登录流程.md"),
        ("see `my notes.md`", "my notes.md"),
    ],
)
def test_a_bare_name_leads_to_its_note(found, sandbox, line, file):
    assert found({"MEMORY.md": f"{POINTER}\n{line}\nAlso `gone.md` and gone.md\n", file: full_note()}) == []
    assert all(note.visible for note in scan(sandbox.project / ".engramory-memory").notes)


@pytest.mark.parametrize(
    "line",
    ["oauth.md", "old-auth.md", "docs/auth.md", "../auth.md", "auth.md.bak", "auth.mdx", "<!-- auth.md -->"],
)
def test_a_name_that_only_looks_alike_does_not(found, line):
    assert found({"MEMORY.md": f"{POINTER}\n{line}\n", "auth.md": full_note()}) == [("unindexed", "auth.md", None)]


def test_bare_names_count_in_a_list_of_them_but_not_in_an_ordinary_note(found):
    notes = {"auth.md": "Text.\n", "cache.md": "Text.\n"}
    assert found(notes | {"a.md": "# Topics\n- Login: auth.md\n- `cache.md`\n"}) == []
    assert len(found(notes | {"a.md": "A fact.\nUnlike auth.md, it is old.\n"})) == 2


def test_compaction_leaves_no_named_note_unindexed(sandbox, service):
    hook = "- [a](a.md) — " + "A long sentence about it. " * 900 + "Then see auth.md.\n"
    index = f"{hook}## Speed\n{lines(170)}see `cache.md`\n"
    store = make(sandbox, {"MEMORY.md": index, "auth.md": "Text.\n", "cache.md": "Text.\n"}, "notes")
    service.history.apply(service.upkeep.plan_compaction(service.place_named(str(store)), {})[0], "compact")
    assert "auth.md" not in (store / "MEMORY.md").read_text()
    assert "cache.md" not in (store / "MEMORY.md").read_text()
    assert examine(store, kind="folder") == []


def test_a_readme_needs_no_pointer_and_no_fields(sandbox):
    assert examine(make(sandbox, {"README.md": "# About\n", "sub/readme.md": "# About\n"})) == []


@pytest.mark.parametrize("link", ["feedback-small-commits", "small-commits", "Small Commits"])
def test_a_wikilink_matches_loosely(found, link):
    files = {"MEMORY.md": f"{POINTER}- [[{link}]]\n", "a.md": f"[[{link}]]\n", "feedback_small_commits.md": "Text.\n"}
    assert found(files) == []


def test_a_loose_match_yields_to_an_exact_one_and_is_never_a_guess(found):
    files = {"MEMORY.md": POINTER + "- [[x-y]]\n", "user_x_y.md": "Text.\n", "project_x_y.md": "Text.\n"}
    unindexed = [("unindexed", "project_x_y.md", None), ("unindexed", "user_x_y.md", None)]
    assert found(files) == [("dangling", "MEMORY.md", 2), *unindexed]
    assert found(files | {"x-y.md": "Text.\n"}) == unindexed


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        ({"a.md": full_note(name='""')}, ("frontmatter", "a.md", 2)),
        ({"a.md": full_note(name="''")}, ("frontmatter", "a.md", 2)),
        ({"a.md": full_note(full_note())}, ("frontmatter", "a.md", 8)),
        ({"a.md": full_note("Text.\n\n---\ntype: user\n---\nMore.\n")}, ("frontmatter", "a.md", 10)),
        ({"MEMORY.md": POINTER + RULE * 3}, ("repeated", "MEMORY.md", 3)),
        ({"MEMORY.md": f"## One\n{RULE}## Two\n{RULE}{POINTER}"}, ("repeated", "MEMORY.md", 4)),
        ({"MEMORY.md": "提交前先跑测试\n提交前先跑测试\n" + POINTER}, ("repeated", "MEMORY.md", 2)),
        ({"a.md": full_note(RULE + RULE)}, ("repeated", "a.md", 9)),
    ],
)
def test_a_hint_is_given_once_at_its_line(found, files, hint):
    assert found(files) == [hint]


@pytest.mark.parametrize(
    "text",
    [
        "## The same heading\n\n## The same heading\n\n---\n\n---\n",
        f"```\n{RULE}{RULE}```\n",
        "    make all the tests\n    make all the tests\n",
        "| Name of it | Value |\n|---|---|\n\n| Name of it | Value |\n|---|---|\n",
        "## One\n- None so far\n## Two\n- None so far\n",
        "- one\n  - approved after review\n- two\n  - approved after review\n",
        "**How to apply it:**\n\nx\n\n**How to apply it:**\n",
        "```markdown\n---\nname: example\n---\n```\n",
        "---\nNote: between two rules\n---\n",
        'It had\nname: ""\n',
    ],
)
def test_what_is_no_prose_or_no_frontmatter_gets_no_hint(found, text):
    assert found({"MEMORY.md": f"{POINTER}\n## More\n\n{text}", "a.md": full_note(f"{LABELS}\n{text}")}) == []
