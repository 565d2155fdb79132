import pytest

from tests.support.sandbox import lines, note, write

LISTS = [
    "- [A](a.md) — first\n- [B](b.md) — second\n  and more on it\n",
    "\ufeff# Topics\r\n\r\nOlder notes, by topic.\r\n\r\n1. [[a]]\r\n2. **Backups**: [B](b.md)\r\n",
    "| Topic | Note |\n|---|---|\n| First | [A](a.md) |\n| Second | [B](./b.md) |\n",
    note("topics", "reference", "专题笔记：\n\n- [部署](a.md) — 流程\n- 备份：[[b]]"),
]
ORDINARY = [
    note("topics", body="The reason for it is given in\n[[a]] and also in\n[[b]].\n\n" * 5),
    note("topics", body="We use tabs, as [A](a.md) and [[b]] explain."),
    note("topics", body="We use tabs.\n\n## See also\n- [[a]]\n- [[b]]"),
    note("topics", body="我们用制表符。\n\n相关：\n- [[a]]\n- [[b]]"),
    note("topics", body="- We chose tabs because of [[a]].\n- The formatter was set up as in [[b]]."),
    "```\n- [A](a.md)\n- [B](b.md)\n```\n",
]


@pytest.fixture
def folder(sandbox):
    folder = sandbox.root / "store"
    for name in "ab":
        write(folder / f"{name}.md", note(name))
    write(folder / "MEMORY.md", "- [Topics](topics.md)\n")
    return folder


def scanned(service, folder):
    return service.upkeep.draft(service.place_named(str(folder))).store


def unindexed(service, folder):
    """The notes without a pointer, on which the scan and the doctor must agree."""
    store = scanned(service, folder)
    files = [one.file for one in store.notes if not one.indexed]
    assert [one.file for one in service.upkeep.examine(store).findings if one.code == "unindexed"] == files
    return files


@pytest.mark.parametrize("text", LISTS)
def test_the_notes_of_a_sub_index_are_indexed(service, folder, text):
    write(folder / "topics.md", text)
    assert unindexed(service, folder) == []


@pytest.mark.parametrize("text", ORDINARY)
def test_a_cross_link_does_not_index_a_note(service, folder, text):
    write(folder / "topics.md", text)
    assert unindexed(service, folder) == ["a.md", "b.md"]


def test_a_sub_index_counts_only_while_the_index_leads_to_it(service, folder):
    write(folder / "topics.md", LISTS[0])
    write(folder / "MEMORY.md", "- [A](a.md)\n")
    assert unindexed(service, folder) == ["b.md", "topics.md"]


def test_sub_indexes_may_nest_and_link_back(service, folder):
    write(folder / "topics.md", "- [More](more/list.md)\n")
    write(folder / "more/list.md", "- [Up](../topics.md)\n- [A](../a.md)\n- [[b]]\n")
    assert unindexed(service, folder) == []


def test_a_sub_index_past_the_cut_hides_its_notes(service, folder):
    write(folder / "topics.md", LISTS[0])
    write(folder / "MEMORY.md", "- [A](a.md)\n" + lines(250) + "- [Topics](topics.md)\n")
    assert [one.file for one in scanned(service, folder).past_cap] == ["b.md", "topics.md"]
