import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.upkeep.history.surviving_text import passages, still_exists, surviving_share
from tests.support.sandbox import note

ENGLISH = "Staging deploys need a ticket from the release manager. Rollbacks use the previous tag, see [it](tags.md)."
CHINESE = "部署到预发环境之前必须先找发布经理开工单。回滚时使用上一个标签。"


def share(old, *new):
    return surviving_share(old.encode(), *(text.encode() for text in new))


@pytest.mark.parametrize("text", [ENGLISH, CHINESE])
def test_a_text_survives_another_name_other_line_ends_and_other_company(text):
    moved = "\ufeff" + note("other", body=f"Lunch is at noon.\n\n{text.replace('tags.md', '../tags.md')}")
    assert share(note("one", body=text), moved.replace("\n", "\r\n")) == 1


def test_a_text_survives_being_rewrapped_split_or_lightly_edited():
    assert share(ENGLISH, textwrap.fill(ENGLISH, 20)) == 1
    assert share(ENGLISH, *ENGLISH.split(". ")) == 1
    edited = b"Deploying to staging needs a release manager's ticket; for a rollback use the previous tag."
    assert still_exists(ENGLISH.encode(), edited)


@pytest.mark.parametrize(("old", "new"), [(ENGLISH, "Ordered new laptops."), (CHINESE, "下周三采购新的笔记本电脑。")])
def test_shared_frontmatter_does_not_make_two_notes_the_same(old, new):
    assert share(note("one", body=old), note("one", body=new)) == 0


def test_words_scattered_over_a_long_text_are_not_the_text():
    filler = " ".join(f"other{number}" for number in range(60))
    assert share(ENGLISH, f" {filler} ".join(ENGLISH.split())) == 0


def test_a_text_without_words_is_found_nowhere():
    assert share("---\n", "---\n") == 0


@given(st.text(), st.binary())
def test_any_text_is_found_in_itself_and_a_share_is_a_share(text, other):
    data = text.encode()
    assert surviving_share(data, data) == (1 if passages(data) else 0)
    assert 0 <= surviving_share(data, other) <= 1
