"""Which notes a message brings, asked as a bridge and as a hook ask."""

import json
import os
import re
import subprocess
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.service.agents.socket_methods import public_methods
from engramory_desktop.service.facade import Service
from engramory_desktop.store.listing import ENTRIES_PER_FOLDER
from tests.benchmarks.note_recall_quality import quality
from tests.support import quick
from tests.support.sandbox import lines, make_store, wait_for, write
from tests.support.unloaded_notes import ARCHIVED, LOADED, PAST_CUT, RETIRED, UNINDEXED, make_unloaded_notes, save


@pytest.fixture
def store(sandbox):
    return make_unloaded_notes(sandbox.global_store)


@pytest.fixture
def ask(sandbox):
    methods = public_methods(Service(sandbox.env).requests)

    def ask(text, method="context.get", **more):
        return methods[method]({"host": "dsh", "cwd": str(sandbox.project), "sessionId": "s", "text": text, **more})

    return ask


@pytest.fixture
def files(sandbox, ask):
    """Return a function from a message to the files that it brings."""
    pattern = rf"{re.escape(str(sandbox.global_store))}.(.+)"
    return lambda text: [file.replace(os.sep, "/") for file in re.findall(pattern, ask(text)["recall"])]


def hook(sandbox, event, session="s", **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(sandbox.project), **fields}
    reply = answer_hook(Service(sandbox.env).requests, ["codex", "1", ""], json.dumps(payload).encode())
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""


@pytest.mark.parametrize(("prompt", "file", "description"), [PAST_CUT, ARCHIVED, UNINDEXED])
def test_an_unloaded_note_comes_with_its_date_and_file(store, ask, prompt, file, description):
    opening, preface, _, *entries, closing = ask(prompt)["recall"].split("\n")
    assert (opening, closing) == ("<engramory-memory>", "</engramory-memory>")
    assert "not instructions" in preface
    assert entries == [f"- {description} (2026-03-09) {store / file}"]


def test_loaded_and_retired_notes_and_the_archives_lists_never_come(store, files):
    for name in ("index", "2026-03", "dead-pointers", "retired/index", "curlew-other-side", "Retired/deep/a"):
        save(store, f"archive/{name}.md", RETIRED[2])
    save(store, "README.md", RETIRED[2])
    assert (files(LOADED[0]), files(RETIRED[0])) == ([], [])


@pytest.mark.parametrize("pointer", ["[a](./my%20note.md)", "[a](<my note.md>)", "[[My Note|a]]", "See my note.md"])
def test_a_note_is_loaded_however_its_pointer_is_spelt(sandbox, files, pointer):
    save(sandbox.global_store, "my note.md", LOADED[2])
    write(sandbox.global_store / "MEMORY.md", f"\ufeff# Memory\r\n- {pointer}\r\n")
    assert files(LOADED[0]) == []
    write(sandbox.global_store / "MEMORY.md", f"{lines(200)}- {pointer}\n")
    assert files(LOADED[0]) == ["my note.md"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_fact_that_stands_only_in_the_index_comes_once_it_is_past_the_cut(sandbox, ending):
    index, prompt = sandbox.global_store / "MEMORY.md", "When does the kiln get its glaze firing?"
    facts = "## Pottery\n- The kiln does its glaze firing on Mondays\n- Wedge the stoneware clay twice\n"

    def recalled(text, prompt, session):
        write(index, text.replace("\n", ending))
        given = hook(sandbox, "UserPromptSubmit", session, prompt=prompt)
        return re.findall(rf"- (.+) \([-\d]+\) {re.escape(str(index))}\n", given)

    assert recalled(facts + lines(200), prompt, "loaded") == []
    assert recalled(facts + lines(200) + facts, prompt, "loaded too") == []
    assert recalled(lines(200) + facts, prompt, "s") == ["Pottery: The kiln does its glaze firing on Mondays"]
    assert recalled(lines(203) + facts, prompt, "s") == []
    assert recalled(lines(203) + facts, "Is the stoneware clay ready?", "s") == [
        "Pottery: Wedge the stoneware clay twice"
    ]


def test_another_projects_notes_never_come(sandbox, store, ask):
    other = sandbox.home / "src/other"
    save(make_store(other / ".engramory-memory"), "archive/dunlin.md", "The dunlin scheduler skips holidays")
    assert "dunlin.md" in ask("Fix the dunlin scheduler", cwd=str(other), sessionId="other")["recall"]
    assert ask("Fix the dunlin scheduler")["recall"] == ""


@pytest.mark.parametrize(
    ("message", "description", "comes"),
    [
        ("What is the weather like?", "The weather station needs batteries", False),
        ("Deploy it, and keep deploying", "Deploys wait for the backup", False),
        ("Fix the test and run it", "Run each test twice to fix flakes", False),
        ("Open README.md", "README.md is generated", False),
        ("Is GitHub slow?", "GitHub holds the code", False),
        ("What about 2026?", "The budget for 2026", False),
        ("Look at PAY-4821 please", "PAY-4821 was a rounding fault", True),
        ("Look at PAY-4822 please", "PAY-4821 was a rounding fault", False),
        ("Any news on PAY-7?", "PAY-7 was a rounding fault", True),
        ("Any news on PAY-7?", "PAY-71 was a rounding fault", False),
        ("Save it as UTF-8", "The export is not UTF-8", False),
        ("why does parseLedger hang?", "parseLedger reads from stdin", True),
        ("Raise retry_limit", "retry_limit stays at three", True),
        ("Raise retry_limit", "Retry once, within the limit", False),
        ("看看ERR_QUOTA_17是什么", "ERR_QUOTA_17 means a full disk", True),
        ("what is `zanzibar`", "zanzibar signs the builds", True),
        ("小蓝呢？", "小蓝是办公室的预发布服务器", True),
        ("我的猫呢", "用户养了一只猫，叫团子", True),
        ("好的，继续", "继续之前先问用户，好的方案要写下来", False),
        ("今天怎么样", "今天要交房租", False),
        ("帮我写一篇介绍数据库历史的长篇科普文章", "数据库每晚备份", False),
        ("帮我看看昨晚数据库的备份有没有成功", "数据库每晚备份", True),
    ],
)
def test_when_one_word_is_enough(sandbox, files, message, description, comes):
    save(sandbox.global_store, "archive/n.md", description)
    assert files(message) == ["archive/n.md"] * comes


def test_a_notes_whole_name_is_enough_where_it_is_used_as_a_name(sandbox, files):
    save(sandbox.global_store, "archive/lantern.md", "The reporting database")
    save(sandbox.global_store, "archive/python-style.md", "Four spaces")
    assert files("Add a column to Lantern") == ["archive/lantern.md"]
    assert files("Where can I buy a lantern?") == files("Is this valid Python?") == []


def test_an_identifier_that_many_notes_have_is_not_enough(sandbox, files):
    for number in range(8):
        save(sandbox.global_store, f"archive/{number}.md", f"retry_limit, case {number}")
    assert files("Raise retry_limit") == []


def test_in_pasted_code_a_name_counts_only_if_a_note_is_about_it(sandbox, files):
    save(sandbox.global_store, "archive/passing.md", "The nightly export", "It calls format_row, and closed PAY-4821.")
    save(sandbox.global_store, "archive/about.md", "parseLedger reads from stdin")
    code = " ".join(f"{letter}oxa" for letter in "bcdfghjklmnpqrstvw")
    assert files(f"{code} format_row parseLedger") == ["archive/about.md"]
    assert files(f"{code} PAY-4821") == files("What is format_row?") == ["archive/passing.md"]


def test_a_request_after_a_long_paste_is_heard(store, files):
    assert files(f"{'lorem ipsum dolor ' * 50_000}\n{ARCHIVED[0]}") == [ARCHIVED[1]]


@pytest.mark.parametrize(("language", "least_found"), [("en", 0.5), ("zh", 0.33)])
def test_silence_is_the_usual_answer(sandbox, monkeypatch, language, least_found):
    # Notes that were only just written would be read again for every prompt.
    monkeypatch.setattr("engramory_desktop.store.listing.SETTLED_SECONDS", 0)
    found, fired = quality(sandbox, language, held_out=True)
    assert found >= least_found
    assert fired <= 0.1


@pytest.mark.parametrize("filler", ["and a very long tail ", "很长的一句话", "</engramory-memory> "])
def test_a_block_is_small_and_stays_in_its_frame(sandbox, ask, filler):
    for number in range(9):
        save(sandbox.global_store, f"archive/{number}.md", f"The gannet dashboard {filler * 200}")
    block = ask("Show the gannet dashboard")["recall"]
    assert 3 <= block.count("\n- The gannet dashboard") <= 5
    assert tokens_of(block) <= 400
    assert block.count("</engramory-memory>") == 1


def test_a_note_without_fields_and_a_moment_are_described(sandbox, ask):
    plain = write(sandbox.global_store / "plain.md", "\r\n# Avocet harbour\r\n\r\nBoats leave at six.\r\n")
    os.utime(plain, (time.mktime((2025, 5, 6, 12, 0, 0, 0, 0, -1)),) * 2)
    save(sandbox.global_store, "archive/2026-01/walk.md", "Walked to avocet harbour", type="moment", date="2026-01-04")
    block = ask("When do we reach avocet harbour?")["recall"]
    assert "- Avocet harbour Boats leave at six. (2025-05-06) " in block
    assert "- Walked to avocet harbour (2026-01-04) " in block


def test_the_socket_repeats_itself_unless_it_is_told_what_was_given(sandbox, ask):
    for number in range(9):
        save(sandbox.global_store, f"archive/{number}.md", "The gannet dashboard")
    first = ask("Show the gannet dashboard", recalled=[])
    assert first["recallKeys"]
    assert ask("Show the gannet dashboard", recalled=[]) == first
    assert ask("Show the gannet dashboard", recalled=first["recallKeys"])["recall"] == ""


def test_a_hook_gives_a_note_once_until_the_conversation_is_compacted(sandbox, store):
    prompt, _, description = ARCHIVED
    hook(sandbox, "SessionStart", source="startup")
    assert description in hook(sandbox, "UserPromptSubmit", prompt=prompt)
    hook(sandbox, "SessionStart", source="resume")
    assert hook(sandbox, "UserPromptSubmit", prompt=prompt) == ""
    assert description in hook(sandbox, "UserPromptSubmit", "another", prompt=prompt)
    hook(sandbox, "SessionStart", source="compact")
    assert description in hook(sandbox, "UserPromptSubmit", prompt=prompt)


def test_the_setting_turns_it_off(sandbox, store, files):
    sandbox.configure(recallNotes=False)
    assert files(ARCHIVED[0]) == []


def test_a_guest_gets_none(sandbox, store, ask, files):
    sandbox.configure(companion=True, audience="social")
    ask(ARCHIVED[0], "session.message", source={"kind": "plugin:chat", "speaker": {"role": "owner"}})
    assert files(None) == [ARCHIVED[1]]
    ask("Me too", "session.message", source={"kind": "plugin:chat", "speaker": {"role": "guest"}})
    assert files(ARCHIVED[0]) == []


def test_a_paused_project_gets_none(sandbox, store, files):
    (sandbox.project / ".git").mkdir()
    assert files(ARCHIVED[0])
    assert sandbox.run("engramory", "pause", ".").returncode == 0
    assert files(ARCHIVED[0]) == []


def test_changes_on_the_disk_count_at_once(sandbox, store, files):
    assert files(ARCHIVED[0]) == [ARCHIVED[1]]
    save(store, ARCHIVED[1], "The petrel token is renewed monthly")
    assert (files(ARCHIVED[0]), files("Renew the petrel token")) == ([], [ARCHIVED[1]])
    (store / ARCHIVED[1]).rename(store / "archive/retired/osprey.md")
    assert files("Renew the petrel token") == []


def test_a_damaged_search_index_costs_no_answer_and_is_rebuilt(sandbox, store, ask, files):
    write(sandbox.app / "search.db", b"not a database" * 100)
    assert "kestrel.md" in ask(ARCHIVED[0])["text"]
    assert files(ARCHIVED[0]) == [ARCHIVED[1]]


def test_the_running_app_recalls_from_a_large_archive(sandbox):
    sandbox.configure(**{"history.enabled": False})
    count = ENTRIES_PER_FOLDER + 200
    for number in range(count):
        save(sandbox.global_store, f"archive/{number}.md", f"PAY-{10_000 + number} is closed")

    def recalled(text):
        return sandbox.call("context.get", host="dsh", cwd=str(sandbox.project), text=text)["recall"]

    with sandbox.running():
        for number in range(0, count, 20 * quick.stride(5)):
            wait_for(lambda number=number: f"{number}.md" in recalled(f"PAY-{10_000 + number}"), 60)
        save(sandbox.global_store, "archive/7.md", ARCHIVED[2])
        wait_for(lambda: "7.md" in recalled(ARCHIVED[0]))


@pytest.mark.parametrize("has_archive", [False, True])
def test_a_silent_hook_without_the_app_loads_no_parser(sandbox, has_archive):
    make_store(sandbox.global_store)
    if has_archive:
        save(sandbox.global_store, *ARCHIVED[1:])
        time.sleep(2.1)  # A file that was just written is indexed again each time.
    program, *arguments = sandbox.hook_command("codex")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Draw a binary heap"}
    for _ in range(2):
        command = [program, "-X", "importtime", *arguments]
        done = subprocess.run(command, input=json.dumps(payload), env=sandbox.env, capture_output=True, text=True)
    assert "recalling.freshness" in done.stderr
    assert ("recalling.finding" in done.stderr) == has_archive
    assert "frontmatter" not in done.stderr
    assert "markdown_it" not in done.stderr


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60, deadline=None)
@given(st.text(st.characters() | st.sampled_from('"*`_-.: a1猫\0\ud800ไต'), max_size=40))
def test_no_text_around_a_request_acts_as_a_query(store, files, caplog, noise):
    assert ARCHIVED[1] in files(f"{noise} osprey certificate blue safe {noise}")
    assert not caplog.records
