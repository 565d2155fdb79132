import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.recall.excerpts import excerpt


def marked(found):
    return [found.text[start:end] for start, end in found.matches]


@pytest.mark.parametrize(
    ("query", "body", "words"),
    [
        ("running", "The job runs nightly, then prunes.", ["runs"]),
        ("retry", "Three **retries**, then stop.", ["retries"]),
        ("migrat", "One Migration for each change.", ["Migration"]),
        ("the port", "The support desk has port 8080.", ["port"]),
        ("数据库", "测试不要模拟数据库，用真的。", ["数据库"]),
        ("pnpm", "这个项目用pnpm安装。", ["pnpm"]),
        ("a(b", "Nothing here.", []),
    ],
)
def test_the_words_are_found_in_their_other_forms(query, body, words):
    assert marked(excerpt(query, "", body)) == words


def test_the_stretch_with_most_of_the_words_is_picked():
    found = excerpt("staging port", "About staging", "Staging is slow. " + "Filler. " * 90 + "Staging uses port 9090.")
    assert marked(found) == ["Staging", "port"]
    assert found.text.startswith("…Filler.")


def test_a_match_in_the_name_alone_shows_the_description():
    assert excerpt("zebra", "When to deploy", "Body.") == ("When to deploy", ())


@given(st.text(max_size=20), st.text("ab 中文\n*", max_size=600))
def test_an_excerpt_is_one_short_line_with_its_matches_in_order(query, body):
    found = excerpt(query + " ab 中文", body)
    edges = [edge for match in found.matches for edge in match]
    assert edges == sorted(edges)
    assert "\n" not in found.text
    assert max(edges, default=0) <= len(found.text) <= 242
