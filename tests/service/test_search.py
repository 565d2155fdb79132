import json
import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engramory_desktop.db.search import IndexedNote
from engramory_desktop.dream.ranking import recall
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.store.listing import settled_stamp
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


def found_by_agent(service, sandbox, query):
    return service.notes.search(Caller("dsh", str(sandbox.project), {}), query)["results"]


def add_record(service, title, content, project=""):
    return service.dream_records.create(project, {"title": title, "content": content, "kind": "preference"})


def test_a_fact_that_stands_only_in_the_index_is_found_with_its_line(service, sandbox, store):
    index = (
        "\ufeff# Memory\r\n\r\n## Billing\r\n- Refunds are rounded\r\n  half to even.\r\n"
        "- Invoices go out on Fridays.\r\n"
        "- [Deploys](deploys.md) — after migrations; ask Quokka first\r\n| [[migrations]] | one change |\r\n"
    )
    write(store / "MEMORY.md", index)

    def found(query):
        return [(one["file"], one["description"]) for one in found_by_agent(service, sandbox, query)]

    assert found("billing rounding even") == [("MEMORY.md", "Refunds are rounded half to even.")]
    assert found("quokka") == [("MEMORY.md", "[Deploys](deploys.md) — after migrations; ask Quokka first")]
    assert [file for file, _ in found("migrations")] == ["migrations.md", "deploys.md"]
    assert [file for file, _ in found("billing")] == ["MEMORY.md"]
    write(store / "MEMORY.md", "- Invoices go out on Mondays.\n")
    assert (found("fridays"), len(found("mondays"))) == ([], 1)
    (store / "MEMORY.md").unlink()
    assert found("mondays") == []


def test_notes_that_an_earlier_release_indexed_are_read_again(find, service, store):
    path = write(store / "server.md", "Сервер развёрнут.")
    os.utime(path, (1e9, 1e9))
    as_before = IndexedNote("server.md", settled_stamp(path.stat(), 2e9), "server", "", ("", "", "развёрнут", ""))
    service.search.index.update(os.path.realpath(store), [as_before])
    assert find("развернут") == ["server"]


def test_records_are_ranked_among_the_notes(service, sandbox, store):
    write(store / "tabs.md", note("tabs", body="Tabs in makefiles."))
    write(store / "style.md", note("style", body="Many words on style. " * 30 + "No tabs."))
    record = add_record(service, "Indentation", "Prefers tabs to spaces.")
    add_record(service, "Elsewhere", "Hates tabs.", str(make_store(sandbox.home / "other", [])))
    service.dream_records.move(add_record(service, "Revoked", "Loves tabs."), "revoke")
    results = found_by_agent(service, sandbox, "tabs")
    assert [one["name"] for one in results] == ["tabs", "Indentation", "style"]
    assert (results[1]["description"], results[1]["record"]) == (record["content"], record["id"])
    caller = Caller("dsh", str(sandbox.project), {})
    assert service.notes.read(caller, "indentation")["text"] == record["content"]
    with pytest.raises(Refusal):
        service.notes.read(caller, "Elsewhere")
    # A record with all the words beats notes with only some.
    assert [one["name"] for one in found_by_agent(service, sandbox, "tabs spaces")] == ["Indentation"]
    printed = json.loads(sandbox.run("engramory", "search", "tabs", "--json").stdout)["results"]
    assert {one["name"] for one in printed} == {"tabs", "Indentation", "Elsewhere", "style"}
    assert f"Indentation  Dream's record {record['id']}" in sandbox.run("engramory", "search", "tabs").stdout
    service.settings_file.update({"dream.injectEnabled": False})
    assert [one["name"] for one in found_by_agent(service, sandbox, "tabs")] == ["tabs", "style"]


@pytest.mark.parametrize("written", ["before the upgrade", "by the older app meanwhile"])
def test_a_record_with_the_terms_of_an_earlier_release_still_matches(service, sandbox, store, written):
    add_record(service, "Сервер", "Развёрнут в ไตรมาสแรก")
    with service.dreaming.storage.database.writing() as db:
        db.execute("UPDATE words SET text = 'Сервер Развёрнут в ไตรมาสแรก'")
        db.execute("REPLACE INTO texts SELECT * FROM texts")
        if written == "before the upgrade":
            db.execute("DROP TRIGGER text_written")
            db.execute("DROP TABLE stale_words")
    assert [record["title"] for record in recall(service.dreaming.storage, "", "развёрнут")] == ["Сервер"]
    assert [one["name"] for one in found_by_agent(service, sandbox, "ไตรมาส")] == ["Сервер"]
