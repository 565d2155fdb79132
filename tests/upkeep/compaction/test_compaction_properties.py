import itertools
import posixpath
import re
import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.store.note_types import TYPES
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.index_text import link_target
from tests.support.sandbox import tree, write
from tests.upkeep.compaction.test_compaction import cap, compact, draft_of, reached

FILES = ["a.md", "b.md", "c d.md", "笔记.md", "index.md", "sub/a.md", "sub/e.md", "x/y/z/f.md", "archive/b.md"]
# Each @ becomes a word that stands nowhere else, and each {0} or {1} a link to some note.
LINES = [
    *["- {0} — @ @"] * 4,
    *("- {0} — " + "@ " * 30, "- " + "@ " * 25 + "{0} `@` {1} " + "@ " * 25, "- {0}", "- {0} · {1}", "    - {0} @"),
    *("- {0} @\n  @ @\n  - @", "1. **{0}** @", "- [[a]] @", "- [[sub/e]] @ {0}", "- [@](gone.md) @", "- [[gone]] @"),
    *("\n| @ | @ |\n|---|---|\n| {0} | " + "@ " * 25 + "|\n| {1} | @ |\n", "- [@][r] @\n\n[r]: a.md\n", "> {0} @"),
    *(
        "",
        "\n\n",
        "@ @ @",
        "- @",
        "## @",
        "## project",
        "## 反馈",
        "## self",
        "# @",
        "---",
        "<!-- @ -->",
        "- [@\n@](b.md)",
    ),
    *("- {0} @\n  @ {1} @", "- {0} @\n@ @", "- @:\n  - {0} @\n  - @", "**@**", "### @", "## {0}", "- {0} @\n\n  @"),
    *("```\n@\n\n\n{0}\n```", "```", "<details>\n{0} @\n</details>\n"),
    *("@ b.md", "@ (sub/e.md)", "- {0} @ 笔记.md", "- {0}\n  - @ a.md", "- [@](gone.md) b.md", "## @ f.md"),
]
files = st.sampled_from(FILES)
stores = st.tuples(
    st.lists(st.tuples(st.sampled_from([*TYPES, "", "project", "moment"]), files), min_size=9, max_size=9),
    st.lists(st.tuples(st.sampled_from(LINES), files, files), min_size=4, max_size=20),
    st.sampled_from(["\n", "\r\n"]),
)
caps = st.builds(
    cap, st.sampled_from([(2, 4), (6, 9), (99, 99)]), st.sampled_from([(100, 250), (500, 700), (9999,) * 2])
)
ticks = st.dictionaries(st.sampled_from(["tidy", "shorten", "fold", "archive", "archive-personal"]), st.booleans())


def build(folder, notes, lines, ending):
    shutil.rmtree(folder, ignore_errors=True)
    for number, (file, (kind, other)) in enumerate(zip(FILES, notes, strict=True)):
        link = link_target(posixpath.relpath(f"/{other}", posixpath.dirname(f"/{file}")))
        fields = f"type: {kind}\ndate: 2026-0{1 + number % 2}-05\nupdated: 2026-03-0{1 + number}"
        write(folder / file, f"---\n{fields}\n---\nid{number}x [other]({link})\n")
    index = "".join(line.format(*(f"[it]({link_target(one)})" for one in two)) + "\n" for line, *two in lines)
    numbers = itertools.count()
    write(folder / "MEMORY.md", re.sub("@", lambda _: f"w{next(numbers)}x", index).replace("\n", ending))


def words(folder):
    return set(re.findall(rb"(?:w|id)\d+x", b" ".join(tree(folder).values())))


def identity(path):
    return next(iter(re.findall(rb"id\d+x", path.read_bytes())), None)


def links(folder):
    """From each note to the one that its own link leads to."""
    notes = [path for path in tree(folder) if identity(path)]
    return {identity(path): identity(path.parent / find_pointers(path.read_text("utf-8"))[0].target) for path in notes}


def dangling(folder):
    targets = {one.target for one in draft_of(folder).index().pointers() if not one.wiki}
    return {target for target in targets if not (folder / target).exists()}


@settings(max_examples=60)
@given(stores, caps, ticks)
def test_compaction_loses_no_word_breaks_no_link_and_is_done_in_one_go(sandbox, store, limits, chosen):
    build(folder := sandbox.root / "store", *store)
    said, linked, dead = words(folder), links(folder), dangling(folder)
    pointed = {identity(folder / one.file) for one in draft_of(folder).store.notes if one.indexed}

    plan = compact(folder, limits, chosen)

    assert words(folder) == said
    assert links(folder) == linked
    assert dangling(folder) <= dead
    assert pointed <= {identity(folder / file) for file in reached(folder)}
    assert plan.after[:3] == draft_of(folder, limits).store.gauge[:3]
    once = tree(folder)
    compact(folder, limits, chosen)
    assert tree(folder) == once
