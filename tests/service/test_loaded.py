"""What `loaded` says about files and settings. tests/e2e/test_loaded.py compares it with the real hosts."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.loading import MOST_FILES, Loaded, cut_after, cut_middle
from engramory_desktop.messages import say
from engramory_desktop.service.facade import Service
from tests.support.repositories import make_repository
from tests.support.sandbox import lines, make_store, tree, write


@pytest.fixture(autouse=True)
def project(sandbox):
    return make_repository(sandbox.project)


def seen(sandbox, host):
    """Each item by its file name."""
    (start,) = Service(sandbox.env).agent_starts(str(sandbox.project), host)
    return {os.path.basename(item.path): item for item in start.items}


def test_the_command_lists_installed_agents_with_totals_and_changes_nothing(sandbox, project):
    write(sandbox.home / ".claude/CLAUDE.md", "a" * 400)
    write(project / "CLAUDE.md", "中" * 50)
    write(project / "AGENTS.md", "x" * 40_000)
    (sandbox.home / ".codex").mkdir()
    before = tree(sandbox.home)
    claude, codex = json.loads(sandbox.run("engramory", "loaded", "--json").stdout)["hosts"]
    assert (claude["name"], claude["tokens"], codex["name"], codex["tokens"]) == ("claude-code", 150, "codex", 8192)
    assert claude["files"][1] == {"path": str(project / "CLAUDE.md"), "tokens": 50, "state": "loaded"}
    assert [(file["state"], file["tokens"]) for file in codex["files"]] == [("cut", 8192), ("ignored", 0)]
    assert "32,768 bytes" in codex["files"][0]["reason"]
    printed = sandbox.run("engramory", "loaded").stdout
    assert "Codex: about 8,192 tokens" in printed
    assert "Claude Code ignores AGENTS.md because ~/src/shop/CLAUDE.md exists" in printed.replace(os.sep, "/")
    assert tree(sandbox.home) == before


@pytest.mark.parametrize(("option", "words"), [("--host", "is not one of these agents"), ("--cwd", "is not a folder")])
def test_a_wrong_argument_is_named(sandbox, option, words):
    done = sandbox.run("engramory", "loaded", option, "nothing", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"nothing {words}" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs links and a FIFO")
def test_odd_files_are_shown_with_the_reason(sandbox, project):
    write(project / "GEMINI.md", "@gone.md @broken.md @linked.md @pipe.md @huge.md @empty.md @loop.md @someone")
    (project / "broken.md").symlink_to("nothing")
    (project / "linked.md").symlink_to("README.md")
    (project / "loop.md").symlink_to("loop.md")
    os.mkfifo(project / "pipe.md")
    write(project / "empty.md", "\ufeff\r\n")
    os.truncate(write(project / "huge.md", "x"), 400_000_000)
    items = seen(sandbox, "gemini-cli")
    assert {name: (item.state, str(item.reason)[:18]) for name, item in items.items() if item.reason} == {
        "gone.md": ("ignored", "It does not exist."),
        "broken.md": ("ignored", "It is a link to ~/"),
        "linked.md": ("loaded", "It is a link to ~/"),
        "pipe.md": ("ignored", "It cannot be read:"),
        "huge.md": ("loaded", "It is larger than "),
        "empty.md": ("ignored", "It is empty."),
        "loop.md": ("ignored", "It cannot be read:"),
    }
    assert items["huge.md"].tokens == 100_000_000
    assert "someone" not in items


@pytest.mark.parametrize(("host", "name"), [("gemini-cli", "GEMINI.md"), ("claude-code", "CLAUDE.md")])
@pytest.mark.parametrize("exist", [True, False])
def test_a_flood_of_imports_is_counted_only_so_far(sandbox, project, host, name, exist):
    write(project / name, " ".join(f"@n{number}.md" for number in range(1500)))
    for number in range(1500 if exist else 0):
        write(project / f"n{number}.md", "Text.")
    (start,) = Service(sandbox.env).agent_starts(str(project), host)
    assert len(start.items) == MOST_FILES + 1
    assert "not counted" in str(start.items[-1].reason)


@pytest.mark.parametrize(
    "text", ["{", "[1]", '{"context": {"fileName": [1, "\\u0000"]}, "claudeMdExcludes": 3}', "a = ["]
)
def test_broken_settings_leave_the_defaults(sandbox, project, text):
    for name in (".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".dsh/cordis.patch.yml"):
        write(sandbox.home / name, text)
    for name in ("AGENTS.md", "GEMINI.md"):
        write(project / name, name)
    starts = Service(sandbox.env).agent_starts(str(project))
    loaded = {start.name: [item.text for item in start.items if item.state == "loaded"] for start in starts}
    assert loaded == {name: ["AGENTS.md"] for name in ("dsh", "claude-code", "codex")} | {"gemini-cli": ["GEMINI.md"]}


def test_why_an_index_is_withheld(sandbox, project):
    def reason(host="gemini-cli"):
        item = seen(sandbox, host)["MEMORY.md"]
        assert (item.state == "ignored") == (item.tokens == 0) == (item.reason is not None)
        return str(item.reason or "")

    make_store(project / ".engramory-memory")
    assert "not connected" in reason()
    for host in ("gemini-cli", "codex"):
        assert sandbox.run("engramory", "connect", host).returncode == 0
    assert reason() == ""
    assert "/hooks" in reason("codex")
    sandbox.configure(injectIndex=False)
    assert "injectIndex" in reason()
    sandbox.configure(companion=True, audience="social")
    assert "Social mode" in reason()
    sandbox.configure(companion=True, audience="social", ownerHosts=["gemini-cli"])
    assert reason() == ""
    sandbox.run("engramory", "pause", project)
    assert "paused" in reason()
    assert "engramory:rules" not in seen(sandbox, "gemini-cli")


def test_a_folder_that_gemini_does_not_trust(sandbox, project):
    write(project / "GEMINI.md", "Text.")
    rules = {str(sandbox.home): "TRUST_FOLDER", str(project): "DO_NOT_TRUST"}
    write(sandbox.home / ".gemini/trustedFolders.json", json.dumps(rules))
    assert "not to trust" in str(seen(sandbox, "gemini-cli")["GEMINI.md"].reason)


def test_hermes_reads_one_file_and_cuts_its_middle(sandbox, project):
    write(sandbox.home / ".hermes/config.yaml", "context_file_max_chars: 1000\nmemory: {user_profile_enabled: false}")
    for name in ("MEMORY.md", "USER.md"):
        write(sandbox.home / ".hermes/memories" / name, lines(400))
    write(project / "AGENTS.md", "".join(f"line {number:04}\n" for number in range(200)))
    write(project / "CLAUDE.md", "Text.")
    items = seen(sandbox, "hermes")
    assert [item.state for item in items.values()] == ["cut", "ignored", "loaded", "ignored"]
    assert "Lines 69 to 180 are lost" in str(items["AGENTS.md"].reason)


def test_openclaw_starts_with_its_workspace_in_any_folder(sandbox):
    write(sandbox.home / ".openclaw/workspace/SOUL.md", "Calm.")
    write(sandbox.home / ".openclaw/workspace/MEMORY.md", lines(3000))
    items = seen(sandbox, "openclaw")
    assert {name: item.state for name, item in items.items()} == {"SOUL.md": "loaded", "MEMORY.md": "cut"}
    assert "- entry 0\n" in items["MEMORY.md"].text
    assert "- entry 2999" in items["MEMORY.md"].text
    assert 4900 < items["MEMORY.md"].tokens <= 5000


@given(st.text("ab中😀\r\n", min_size=1), st.integers(1, 40))
def test_a_cut_keeps_the_longest_start_that_fits(text, size):
    file = cut_after(Loaded("a.md", "instructions", text), size, say("The index is over its cap."))
    assert text.startswith(file.text)
    assert len(file.data) <= size
    assert (file.state == "cut") == (file.text != text)
    assert file.text == text or len(text[: len(file.text) + 1].encode()) > size


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 20))
def test_a_lost_middle_is_named_by_its_lines(before, lost, after):
    file = Loaded("a.md", "memory", "中\n" * (before + lost + after))
    cut = cut_middle(file, (4 * before, 4 * (before + lost)), say("The index is over its cap."))
    assert cut.text.count("中") == before + after
    assert f"Lines {before + 1} to {before + lost} are lost" in str(cut.reason)


def test_a_large_file_that_is_imported_again_and_again_is_read_only_so_often(sandbox, project):
    write(project / "large.md", "x" * 4_000_000)
    write(project / "GEMINI.md", "@large.md " * 900)
    (start,) = Service(sandbox.env).agent_starts(str(project), "gemini-cli")
    assert [item.state for item in start.items] == ["loaded"] * 10 + ["ignored"]
