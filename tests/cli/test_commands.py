import os
import subprocess
import sys

import pytest

from tests.support.sandbox import lines, make_store, note, write


def test_status_as_json(sandbox):
    store = make_store(sandbox.global_store, ["a"], padding=200)
    write(store / "archive/old.md", note("old"))
    make_store(sandbox.claude_memory())
    report = sandbox.status()
    assert (report["running"], report["socket"]) == (False, sandbox.socket)
    assert report["stores"][0] == {
        "path": str(store),
        "kind": "global",
        "name": "Global",
        "project": None,
        "stranded": False,
        "truncated": False,
        "index": {"state": "over", "lines": 201, "bytes": 2302, "maxLines": 200, "maxBytes": 25600, "cutLine": 201},
        "notes": [
            {"file": "a.md", "name": "a", "description": "About a", "type": "user", "indexed": True, "visible": False}
        ],
        "archive": [{"file": "archive/old.md", "name": "old"}],
    }
    assert report["stores"][1]["index"].items() >= {"characters": 11, "maxCharacters": 25000}.items()
    assert sandbox.status(sandbox.claude_memory())["stores"] == report["stores"][1:]
    assert sandbox.status(env={"ENGRAMORY_HARD": "300"})["stores"][0]["index"]["state"] == "ok"


def test_status_prints_names_as_text(sandbox):
    write(make_store(sandbox.global_store) / os.fsdecode(b"odd\xff.md"), "")
    write(sandbox.global_store / "b.md", note("[bold]b\x1b[2J"))
    output = sandbox.run("engramory", "status").stdout
    assert "[bold]b?[2J  not in the index" in output
    assert "1 / 200 lines" in output


def test_status_hides_what_is_hidden_and_reports_bad_settings(sandbox):
    sandbox.configure(hiddenStores=[make_store(sandbox.global_store)], maxLines="x")
    assert [len(sandbox.status(*more)["stores"]) for more in ([], ["--all"])] == [0, 1]
    assert "maxLines should be" in sandbox.run("engramory", "status").stderr


def test_status_names_at_most_5000_notes(sandbox):
    folders = [make_store(sandbox.root / name, [str(number) for number in range(1700)]) for name in "abc"]
    stores = sandbox.status(*folders)["stores"]
    assert [(len(store["notes"]), store["truncated"]) for store in stores] == [
        (1700, False),
        (1700, False),
        (1600, True),
    ]


@pytest.mark.parametrize(("count", "status"), [(150, 0), (151, 1), (200, 1), (201, 2)])
def test_check(sandbox, count, status):
    done = sandbox.run("engramory", "check", write(sandbox.project / "MEMORY.md", lines(count)).name)
    assert done.returncode == status
    assert f"{count} / 200 lines" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("check", 64),
        ("check a b", 64),
        ("nonsense", 64),
        ("connect nobody", 64),
        ("connect rules", 64),
        ("connect rules --file gone/AGENTS.md", 1),
        ("check gone.md", 66),
        ("check .", 66),
        ("check pipe", 66),
        ("status gone", 66),
        ("init gone", 1),
        ("context --cwd gone", 1),
    ],
)
def test_an_error_is_one_plain_line(sandbox, arguments, status):
    os.mkfifo(sandbox.project / "pipe")
    done = sandbox.run("engramory", *arguments.split())
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:11]) == (status, 1, "engramory: ")


def test_init_makes_the_global_store_once(sandbox):
    assert sandbox.run("engramory", "init").returncode == 0
    assert "## feedback" in (sandbox.global_store / "MEMORY.md").read_text()
    write(sandbox.global_store / "MEMORY.md", "mine")
    assert "exists already" in sandbox.run("engramory", "init").stdout
    assert (sandbox.global_store / "MEMORY.md").read_text() == "mine"


def test_init_makes_a_project_store_that_git_ignores_and_the_app_knows(sandbox):
    subprocess.run(["git", "init", "-q"], cwd=sandbox.project, check=True)
    write(sandbox.project / ".gitignore", "build\r\ndist")
    for _ in range(2):
        sandbox.run("engramory", "init", ".", env={"LANG": "zh_CN.UTF-8"})
    assert (sandbox.project / ".gitignore").read_bytes() == b"build\r\ndist\r\n.engramory-memory/\r\n"
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=sandbox.project) == b"?? .gitignore\n"
    assert "## 反馈" in sandbox.run("engramory", "context").stdout
    assert [store["kind"] for store in sandbox.status()["stores"]] == ["project"]


@pytest.mark.parametrize("link", [".engramory-memory", ".gitignore"])
def test_init_writes_through_no_link(sandbox, link):
    (sandbox.project / link).symlink_to(sandbox.home / "outside")
    assert "is a link" in sandbox.run("engramory", "init", ".").stderr
    assert not (sandbox.home / "outside").exists()


@pytest.mark.parametrize(
    "command",
    [
        "engramory",
        "engramory serve",
        "engramory status",
        "engramory check",
        "engramory init",
        "engramory connect",
        "engramory disconnect",
        "engramory hosts",
        "engramory context",
        "engramory-desktop",
        "engramory-hook",
    ],
)
def test_help_has_examples(sandbox, command):
    done = sandbox.run(*command.split(), "--help")
    assert (done.returncode, "example" in done.stdout.lower()) == (0, True)


def test_a_pipe_gets_utf8_whatever_the_code_page(sandbox):
    make_store(sandbox.global_store, ["咖啡"])
    western = {"PYTHONIOENCODING": "cp1252"}
    assert "咖啡" in sandbox.run("engramory", "search", "咖啡", env=western).stdout
    assert "没有" in sandbox.run("engramory", "connect", "没有", env=western).stderr


def test_spaces_and_emoji_are_printed_as_they_are_and_control_codes_are_not(sandbox):
    sandbox.run("engramory", "history", make_store(sandbox.global_store, ()))
    write(sandbox.global_store / "MEMORY.md", "- The\xa0café\u3000has a 👩\u200d💻\x1b[31m\u202e\n")
    assert "The\xa0café\u3000has a 👩\u200d💻?[31m?" in sandbox.run("engramory", "review").stdout


def test_review_names_the_same_agents_as_the_window(sandbox):
    for home in (".codex", ".gemini"):
        (sandbox.home / home).mkdir()
    sandbox.run("engramory", "connect", "codex")
    printed = sandbox.run("engramory", "review").stdout
    assert "Codex: Open Codex, type /hooks" in printed
    assert "Gemini CLI is not connected yet" in printed
    sandbox.configure(ignoredHosts=["gemini-cli"])
    assert "Gemini CLI" not in sandbox.run("engramory", "review").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are Unicode in any locale")
def test_status_names_a_locale_that_cannot_spell_a_store(sandbox):
    make_store(sandbox.global_store)
    write(sandbox.settings, '[characters."小雪"]\npresets = ["snow"]\n')
    done = sandbox.run("engramory", "status", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert "Global" in done.stdout
    assert done.stderr == (
        f"engramory: {sandbox.home}/.engramory/characters/小雪 cannot be opened, because this locale's encoding "
        "(ascii) lacks some of its letters. Use a UTF-8 locale, such as LC_ALL=C.UTF-8.\n"
    )
