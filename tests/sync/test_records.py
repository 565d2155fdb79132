"""Dream's records on several machines."""

import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engramory_desktop.dream.ledger import Query, was_edited
from engramory_desktop.dream.records import is_text
from engramory_desktop.sync.record_files import file_of, record_in
from tests.support import quick
from tests.support.machines import files_of
from tests.support.sandbox import make_store
from tests.sync.test_characters import change, characters

ID = "0" * 8 + "-0000" * 3 + "-" + "0" * 12


def add(machine, content, folder=None, character=None, **more):
    with machine.service() as service:
        dream = service.dream_records
        project = dream.character_named(character) if character else dream.project_in(str(folder)) if folder else ""
        return dream.create(project, {"kind": "preference", "title": "A title", "content": content, **more})["id"]


def records(machine, folder=None):
    """The records that a folder sees, or all of them, by id and without their paths."""
    with machine.service() as service:
        found = service.dream_records.find(Query(folder and service.dream_records.project_in(str(folder))))
        return {one["id"]: one | {"scope": one["scope"]["kind"]} for one in found}


def contents(machine, folder=None):
    return sorted(one["content"] for one in records(machine, folder).values())


def edit(machine, key, **fields):
    with machine.service() as service:
        service.dream_records.update(service.dream_records.get(key), fields)


def observed(time):
    context = {"subject": "user", "domain": "tools", "key": "package-manager", "aliases": [], "observedAt": time}
    evidence = [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": "I said so"}]
    return {"source": "memory", "context": context, "evidence": evidence}


@settings(max_examples=60)
@given(*[st.text(st.sampled_from('a-\n\r :"\\\ufeff\u2028中'), max_size=12).filter(lambda text: is_text(text, 99))] * 2)
def test_any_text_comes_back_from_its_file(title, content):
    record = {"id": ID, "revision": 1, "createdAt": 1, "updatedAt": 1, "kind": "decision", "status": "active"}
    record |= {"source": "user", "title": title, "content": content, "tags": [], "exceptions": [], "evidence": []}
    assert record_in(file_of(record), ID) == record


def test_records_wait_for_their_project_and_reach_no_other(world, laptop, desk):
    add(laptop, "Everywhere.")
    key = add(laptop, "Uses pnpm.", laptop.check_out(), **observed(1))
    laptop.set_up(), desk.set_up()
    assert contents(desk, desk.project) == ["Everywhere."]
    there = desk.check_out("work/api")
    assert records(desk, there) == records(laptop)
    (file,) = (text for path, text in world.files().items() if key in path)
    assert file.strip().endswith("---\n\nUses pnpm.")
    assert str(world.root) not in world.everything_ever()
    assert (desk.sync().sent, laptop.sync().sent) == (0, 0)


def test_an_edit_and_a_move_to_every_project_travel(laptop, desk):
    key = add(laptop, "Uses npm.", laptop.check_out())
    desk.check_out("work/api")
    laptop.set_up(), desk.set_up()
    edit(desk, key, content="Uses pnpm.")
    with laptop.service() as service:
        service.dream_records.move(service.dream_records.get(key), "promote")
    laptop.sync(), desk.sync(), laptop.sync()
    assert records(laptop) == records(desk) and contents(desk, desk.project) == ["Uses pnpm."]
    with laptop.service() as service, service.dreaming.storage.writing() as db:
        assert was_edited(db, service.dream_records.get(key))


def test_two_edits_of_one_record_keep_both_texts(laptop, desk):
    key = add(laptop, "Tea.")
    laptop.set_up(), desk.set_up()
    edit(laptop, key, content="Green tea.")
    edit(desk, key, content="Black tea.")
    laptop.sync(), desk.sync(), laptop.sync()
    assert records(laptop) == records(desk) and contents(laptop) == ["Black tea.", "Green tea."]


def test_the_newer_of_two_observations_supersedes_the_other(laptop, desk):
    add(laptop, "Uses pnpm.", **observed(2))
    add(desk, "Uses npm.", **observed(1))
    laptop.set_up(), desk.set_up(), laptop.sync()
    statuses = {one["content"]: one["status"] for one in records(laptop).values()}
    assert records(laptop) == records(desk) and statuses == {"Uses pnpm.": "active", "Uses npm.": "superseded"}


def test_a_tombstone_outweighs_an_edit_and_holds_no_text(world, laptop, desk):
    key = add(laptop, "Lives in Quillhaven.")
    laptop.set_up(), desk.set_up()
    edit(desk, key, content="Lives in north Quillhaven.")
    with laptop.service() as service:
        service.dream_records.remove([service.dream_records.get(key)])
    desk.sync(), laptop.sync(), desk.sync()
    assert records(laptop) == records(desk) == {}
    assert f"records/removed/{key}.md" in world.files() and "Quillhaven" not in str(world.files())
    assert not any(b"quillhaven" in file.read_bytes().lower() for file in desk.app.glob("dream.db*"))


def test_a_record_with_a_secret_is_named_and_stays_as_do_those_of_what_was_left_out(world, laptop):
    key = add(laptop, "The token is\nghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
    folder = laptop.check_out()
    add(laptop, "For this client only.", folder)
    add(laptop, "Travels.")
    status = laptop.set_up(left_out=[make_store(folder / ".engramory-memory")])
    assert [(notice.code, key[:8] in str(notice.message)) for notice in status.notices] == [("secret", True)]
    sent = world.everything_ever()
    assert "Travels." in sent and not any(text in sent for text in ("ghp_", "client", "shop"))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_file_edited_in_the_repository_arrives_and_a_broken_one_changes_nothing(world, laptop, saved):
    key, other = add(laptop, "Tea."), add(laptop, "Cats.")
    laptop.set_up()
    path = f"records/global/{key}.md"
    edited = world.files()[path].replace("Tea.", "Coffee.").replace('"A title"', "Drinks")
    world.commit_by_hand({path: saved(edited), f"records/global/{other}.md": "no", "records/x.sh": ""})
    assert [notice.code for notice in laptop.sync().notices] == ["refused"] * 2
    assert contents(laptop) == ["Cats.", "Coffee."]
    assert (records(laptop)[key]["title"], records(laptop)[key]["revision"]) == ("Drinks", 2)


def test_a_service_that_stays_open_notices_each_change(laptop, desk):
    laptop.set_up(), desk.set_up()
    with laptop.service() as service:
        for number in range(2):
            service.sync.run(), service.sync.run()
            service.dream_records.create("", {"kind": "decision", "title": "T", "content": f"Own {number}."})
            assert service.sync.run().sent == 1
            service.sync.run()
            add(laptop, f"By another process {number}.")
            assert service.sync.run().sent == 1


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_in_any_order_all_machines_agree_and_no_text_is_lost(world, seed):
    chance, machines = random.Random(seed), [world.machine(name) for name in "abc"]
    written, replaced, removed = {}, set(), set()
    for machine in machines:
        machine.check_out(f"src/{machine.name}"), machine.set_up()
    for step in range(quick.rounds(36, 12)):
        machine, text = chance.choice(machines), f"Text {step}."
        known = sorted(records(machine).values(), key=lambda one: one["content"])
        deed = chance.choices(["add", "edit", "promote", "remove", "sync"], [1, 6, 1, 0.5, 6])[0] if known else "add"
        record = known and chance.choice(known)
        if deed == "add":
            written[text] = add(machine, text, machine.home / "src" / machine.name)
            machine.sync()
        elif deed == "edit":
            edit(machine, record["id"], content=text)
            written[text] = record["id"]
            replaced.add(record["content"])
        elif deed == "sync":
            machine.sync()
        else:
            with machine.service() as service:
                if deed == "promote":
                    service.dream_records.move(record, "promote")
                else:
                    service.dream_records.remove([record])
                    removed.add(record["id"]), replaced.add(record["content"])
    for machine in machines * 2:
        machine.sync()
    assert records(machines[0]) == records(machines[1]) == records(machines[2])
    assert {text for text, key in written.items() if key not in removed} - replaced <= {*contents(machines[0])}
    assert removed.isdisjoint(records(machines[0])) and not any(machine.sync().sent for machine in machines)


def test_a_deleted_home_gets_every_note_and_record_back(world, laptop):
    folder = laptop.check_out()
    laptop.install_claude()
    change(laptop, "Mira", audience="social")
    stores = [laptop.global_store, laptop.claude_memory(folder), laptop.home / characters(laptop)["Mira"].store]
    notes = [files_of(make_store(store, [f"note-{at}", "other"])) for at, store in enumerate(stores)]
    for place in (None, folder, laptop.home, laptop.home / "long-gone"):
        add(laptop, f"Said in {place and place.name}.", place)
    add(laptop, "Said to Mira.", character="Mira")
    before, seen_from = records(laptop), {place: contents(laptop, place) for place in (folder, laptop.home)}
    laptop.set_up()

    shutil.rmtree(laptop.root)
    laptop = world.machine("laptop")
    laptop.install_claude()
    assert laptop.command("sync", "setup", str(world.repository), "--yes").returncode == 0
    laptop.check_out()
    assert laptop.command("sync").returncode == 0
    assert [files_of(store) for store in stores] == notes
    assert records(laptop) == before and len(before) == 5
    assert {place: contents(laptop, place) for place in seen_from} == seen_from
    with laptop.service() as service:
        hers = service.dream_records.find(Query(service.dream_records.character_named("Mira")))
    assert [one["content"] for one in hers] == ["Said to Mira."] and characters(laptop)["Mira"].social
    assert laptop.sync().sent == 0
