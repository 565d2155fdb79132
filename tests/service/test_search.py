import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.sandbox import make_store, note, wait_for, write

NOTES = {
    "migrations": "One change for each. We were running configurations twice.",
    "deploys": "Migrations come before a deploy. Café rules.",
    "数据库": "测试不要模拟数据库，迁移也一样。",
    "猫": "她养了一只猫，叫ミルク。",
    "archive/old-ci": "Jenkins ran here.",
}


@pytest.fixture
def store(sandbox):
    for name, body in NOTES.items():
        write(
            sandbox.global_store / f"{name}.md", "\ufeff" + note(name.split("/")[-1], body=body).replace("\n", "\r\n")
        )
    write(sandbox.global_store / "MEMORY.md", "indexword\n")
    return sandbox.global_store


@pytest.fixture
def find(service, store):
    places = [service.place_named(str(store))]

    def find(text, is_typing=False):
        service.search.follow(places[0])
        return [hit.name for hit in service.search.find(text, places, 50, is_typing=is_typing)]

    return find


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("migration", ["migrations", "deploys"]),
        ("RUNS", ["migrations"]),
        ("migration deploying", ["deploys"]),
        ("what do we know of jenkins?", ["old-ci"]),
        ("cafe", ["deploys"]),
        ("迁移", ["数据库"]),
        ("模拟数据库", ["数据库"]),
        ("猫", ["猫"]),
        ("样", ["数据库"]),
        ("ミルク", ["猫"]),
        ("ｊｅｎｋｉｎｓ", ["old-ci"]),
        ('"jenkins', ["old-ci"]),
        ("indexword", ["MEMORY.md"]),
        ("description", []),
        ("NOT OR", []),
        ("", []),
    ],
)
def test_what_a_query_finds(find, query, names):
    assert find(query) == names


@pytest.mark.parametrize("word", ["configurations", "running"])
def test_a_note_stays_found_at_each_letter_of_a_word(find, word):
    assert all("migrations" in find(word[:length], is_typing=True) for length in range(2, len(word) + 1))


@given(
    st.text(st.characters())
    | st.lists(st.sampled_from(['"', "*", "NEAR(", "^", "name:", "-", " AND ", "a", "猫"])).map("".join)
)
@example("\ud800\0")
@example("a " * 100_000)
def test_any_text_is_a_query(find, text):
    assert set(find(text, is_typing=True)) <= {"MEMORY.md", *(name.split("/")[-1] for name in NOTES)}


def test_it_follows_the_disk_and_survives_the_loss_of_its_file(find, store, sandbox, service):
    assert find("jenkins")
    write(store / "archive/old-ci.md", "Travis ran here.")
    (store / "deploys.md").unlink()
    assert (find("jenkins"), find("travis"), find("cafe")) == ([], ["old-ci"], [])
    service.search.index.database.close()
    write(sandbox.app / "search.db", b"damaged" * 999)
    assert find("travis") == ["old-ci"]
    assert not service.damage_notices()


def test_the_running_app_indexes_by_itself(sandbox, service, store):
    places = [service.place_named(str(store))]
    with sandbox.running():
        write(store / "new.md", "zebra")
        assert wait_for(lambda: service.search.find("zebra", places, 5))[0].file == "new.md"


def test_the_command_searches_all_stores_but_hidden_ones(sandbox, store):
    others = [make_store(sandbox.home / name, ["jenkins"]) for name in ("shown", "hidden")]
    sandbox.configure(stores=others, hiddenStores=others[1:])
    for options in ([], ["--rebuild"]):
        results = json.loads(sandbox.run("engramory", "search", "-jenkins", "--json", *options).stdout)["results"]
        assert [(one["store"], one["file"]) for one in results] == [
            (str(others[0]), "jenkins.md"),
            (str(store), "archive/old-ci.md"),
        ]
