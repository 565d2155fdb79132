from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.index_text import links_in


@given(st.text("a *_!&#|()<`中", max_size=8), st.text("aZ1_-./中é", max_size=8))
def test_a_plain_link_reads_as_the_parser_reads_it(label, stem):
    link = f"[{label}]({stem}.md)"
    assert [pointer for _, pointer in links_in(link)] == find_pointers(link)
