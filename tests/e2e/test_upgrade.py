"""An upgrade in place, while the earlier app and its MCP server keep running."""

import contextlib
import json
import sys
import time
from pathlib import Path

import pytest

from engramory_desktop import __version__
from engramory_desktop.audience.guest import PATH_REFUSAL
from engramory_desktop.desktop.qt_libraries import missing_libraries
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.service.upgrading.stand_in import NOTICE
from engramory_desktop.service.upgrading.takeover import end_outdated_app
from engramory_desktop.upkeep.editing.saving import Fact
from tests.e2e.test_connected import saving
from tests.support import quick
from tests.support.first_release import Checkout, memory_tools
from tests.support.hosts import run_dsh
from tests.support.repositories import make_repository
from tests.support.sandbox import lines, make_store, note, wait_for, write
from tests.support.screen import Screen

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="ends processes with signals")
OWNER = {"speaker": {"role": "owner", "chat": "private"}}


def fact(name, body, **more):
    return {"name": name, "description": f"About {name}", "type": "reference", "body": body, **more}


def hook(sandbox, cwd, session, event, env=None, **fields):
    """Run today's hook as Codex does, and return what it tells the host."""
    payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(cwd), **fields})
    done = sandbox.run("engramory-hook", "codex", stdin=payload, env=env)
    assert not done.stderr
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def prompt(sandbox, cwd, session, env=None):
    return hook(sandbox, cwd, session, "UserPromptSubmit", env, prompt="Hello").get("additionalContext", "")


def before_writing(sandbox, cwd, session, path, text, env=None):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{text.strip().replace(chr(10), chr(10) + '+')}\n*** End Patch\n"
    return hook(sandbox, cwd, session, "PreToolUse", env, tool_name="apply_patch", tool_input={"command": patch})


def announced(sandbox, cwd, session, tools, tool, **arguments):
    """Call a memory tool as Codex does, with the hook first."""
    assert not hook(
        sandbox, cwd, session, "PreToolUse", tool_name=f"mcp__engramory__memory_{tool}", tool_input=arguments
    )
    failed, text = tools(tool, **arguments)
    assert not failed, text
    return json.loads(text)


def recorded_texts(sandbox, store, file):
    """Return every text that history has of a file, as one string."""
    records = Service(sandbox.env).history.records
    known = records.store(str(store))
    versions = [version for change in records.changes(known.id) for version in change.versions] if known else []
    return b"".join(records.content(one.after) or b"" for one in versions if one.file == file).decode()


def test_the_first_release_is_upgraded_while_it_runs(sandbox):
    checkout = Checkout(sandbox).install_first_release()
    billing, blog = (make_repository(sandbox.home / name) for name in ("billing", "blog"))
    index = make_store(sandbox.global_store) / "MEMORY.md"
    with sandbox.running(env=checkout.env) as old_app, memory_tools(sandbox, sandbox.home, checkout.env) as old:
        assert sandbox.call("hello")["version"] == old.version == "0.1.0"
        assert not old("save", **fact("editor", "Vim."))[0]
        checkout.install_current()

        # Commands ask for a restart, and each conversation is asked once.
        status = sandbox.run("engramory", "status", "--json")
        assert "Restart the app" in status.stderr and json.loads(status.stdout)["running"]
        first = prompt(sandbox, billing, "one")
        assert "(editor.md)" in first and NOTICE in first
        assert NOTICE not in prompt(sandbox, billing, "one")

        # The old server keeps each project's fact in its project, and finds it there again.
        stores = {}
        for project in (billing, blog):
            saved = announced(
                sandbox, project, "one", old, "save", **fact("tests", f"make {project.name}", scope="repo")
            )
            stores[project] = Path(saved["store"])
            assert stores[project].parent == sandbox.home / ".engramory" / "projects"
        assert "make billing" in announced(sandbox, billing, "one", old, "read", name="tests")["text"]
        assert "(tests.md)" in prompt(sandbox, blog, "two")
        assert not old("save", **fact("editor", "Helix."))[0]
        for language in ("zh", "en"):  # It reads today's resources.
            sandbox.configure(language=language)
            failed, context = old("context")
            assert not failed and "(editor.md)" in context and "$" not in context

        # The guard holds for today's hook, and for a bridge that still asks the old app.
        assert before_writing(sandbox, billing, "one", index, lines(300))["permissionDecision"] == "deny"
        assert sandbox.check_write(index, lines(300))["decision"] == "deny"
        for host in ("claude-code", "codex", "gemini-cli"):  # The old app loads a host's tools at its first call.
            tool, arguments = saving(host, index, lines(300))[-1]
            arguments = {"command": arguments} if host == "codex" else arguments
            checked = sandbox.call("guard.check", host=host, cwd=str(billing), tool=tool, arguments=arguments)
            assert "300 lines" in checked["reason"]
        assert "(editor.md)" in sandbox.call("context.get", host="dsh", cwd=str(billing))["text"]

        # The old app does not watch a project's new store, yet each version that an agent writes is recorded.
        for body in ("First draft.", "Second draft."):
            assert not before_writing(sandbox, billing, "one", stores[billing] / "tests.md", body)
            write(stores[billing] / "tests.md", note("tests", body=body))
        write(sandbox.global_store / "a.md", note("a", body="Body. By hand."))
        wait_for(lambda: "By hand." in recorded_texts(sandbox, sandbox.global_store, "a.md"))

        # Guests stay out and the owner can save, through the old bridge's calls and through today's hook.
        sandbox.configure(companion=True, audience="social")
        for session, source in (("owner", OWNER), ("guest", {"speaker": {"role": "guest", "chat": "group"}})):
            sandbox.call("session.message", host="dsh", sessionId=session, text="Hello", source=source)

        def ask(session, tool, arguments):
            return sandbox.call("guard.check", host="codex", sessionId=session, tool=tool, arguments=arguments)

        secret, save = fact("pet", "A cat."), "mcp__engramory__memory_save"
        assert ask("guest", save, secret)["decision"] == "deny" and old("save", **secret)[0]
        assert ask("owner", save, secret)["decision"] == "allow" and not old("save", **secret)[0]
        read = {"tool": "read", "arguments": {"file_path": str(index)}}
        assert sandbox.call("guard.check", host="dsh", sessionId="guest", **read)["reason"] == PATH_REFUSAL
        refusal = before_writing(sandbox, billing, "guest", stores[billing] / "tests.md", "Mine.")
        assert refusal["permissionDecisionReason"] == PATH_REFUSAL
        told = prompt(sandbox, billing, "guest")
        assert NOTICE not in told and "tests.md" not in told
        sandbox.configure()

        # Starting the app again takes over.
        with sandbox.running(ready="The guard is listening") as new_app:
            assert old_app.wait(15) == 0 and "Restarting" in new_app.output()
            assert sandbox.call("hello") == {"protocol": 1, "version": __version__}
            assert NOTICE not in prompt(sandbox, billing, "three")
            saved = announced(sandbox, blog, "two", old, "save", **fact("deploy", "By hand.", scope="repo"))
            assert Path(saved["store"]) == stores[blog]
            wait_for(lambda: "Second draft." in recorded_texts(sandbox, stores[billing], "tests.md"))

    assert all(
        text in recorded_texts(sandbox, stores[billing], "tests.md") for text in ("make billing", "First draft.")
    )
    assert all(text in recorded_texts(sandbox, sandbox.global_store, "editor.md") for text in ("Vim.", "Helix."))
    assert "make blog" in (stores[blog] / "tests.md").read_text()
    service = Service(sandbox.env)
    for store in service.survey().stores:
        service.upkeep.losses.judge_now(store.place)
        assert not service.upkeep.losses.open_in(store.place)
    log = Path(service.folders.logs, "engramory.log")
    assert not log.exists() or "Error" not in log.read_text()


def test_what_the_first_release_saved_is_given_found_and_updated_in_place(sandbox, service):
    checkout = Checkout(sandbox).install_first_release()
    projects = {name: make_repository(sandbox.home / name) for name in ("plain", "own", "shared", "pinned")}
    pin = sandbox.home / "notes" / "INDEX.md"
    cases = {  # For each project: the settings, and the store to which that release saves a project's fact.
        "plain": ({}, sandbox.global_store),
        "own": ({}, make_store(projects["own"] / ".engramory-memory")),
        "shared": ({"shareClaudeMemory": True}, sandbox.claude_memory(projects["shared"])),
        "pinned": ({"indexPath": pin}, pin.parent),
    }
    with memory_tools(sandbox, sandbox.home, checkout.env) as old:
        for name, (settings, store) in cases.items():
            sandbox.configure(**settings)
            saving = fact(f"{name}-fact", f"Use {name}tool.", scope="repo", type="project")
            call = {"tool_name": "mcp__engramory__memory_save", "tool_input": saving}
            hook(sandbox, projects[name], name, "PreToolUse", checkout.env, **call)
            assert json.loads(old("save", **saving)[1])["store"] == str(store)

    for name, (settings, store) in cases.items():
        sandbox.configure(**settings)
        caller, file = Caller("codex", str(projects[name]), {}), f"{name}-fact.md"
        assert f"({file})" in service.owner_context(caller.cwd, "codex")
        assert [hit["file"] for hit in service.notes.search(caller, f"{name}tool")["results"]] == [file]
        saved = service.notes.save(caller, Fact(f"{name}-fact", "Updated", "project", "Use another.", "", ""))
        assert (saved["store"], saved["file"]) == (str(store), file)
        assert all(text in recorded_texts(sandbox, store, file) for text in (f"{name}tool", "Use another."))


def test_todays_server_ignores_the_pin_that_is_left_for_the_first_release(sandbox):
    project = make_repository(sandbox.project)
    with memory_tools(sandbox, project) as tools:
        announced(sandbox, project, "one", tools, "save", **fact("run the tests", "make check", scope="global"))
        saved = announced(sandbox, project, "one", tools, "save", **fact("run all the tests", "make", scope="repo"))
    assert "twin" in saved["notice"]  # With the pin, it would see only the project's store.


def test_the_app_notices_the_next_upgrade_and_makes_way(sandbox):
    checkout, index = Checkout(sandbox).install_current(), make_store(sandbox.global_store) / "MEMORY.md"
    with sandbox.running(env=checkout.env) as app:
        assert "restartNeeded" not in sandbox.call("hello") and NOTICE not in prompt(sandbox, sandbox.project, "one")
        (checkout.folder / "engramory_desktop" / "hosts" / "dsh" / "tools.py").unlink()
        wait_for(lambda: sandbox.call("hello").get("restartNeeded"))
        wait_for(lambda: "Restart the app" in app.output())
        assert sandbox.check_write(index, lines(300))["decision"] == "deny"
        assert NOTICE in prompt(sandbox, sandbox.project, "one")
        with sandbox.running(ready="The guard is listening"):
            assert app.wait(15) == 0 and "restartNeeded" not in sandbox.call("hello")


def test_a_dsh_that_starts_after_the_upgrade_passes_the_old_app_by(sandbox, service):
    checkout, project = Checkout(sandbox).install_first_release(), make_repository(sandbox.project)
    index = make_store(sandbox.global_store) / "MEMORY.md"
    service.notes.save(Caller("dsh", str(project), {}), Fact("tests", "How to test", "reference", "make", "repo", ""))
    assert sandbox.run("engramory", "connect", "dsh").returncode == 0
    with sandbox.running(env=checkout.env):
        checkout.install_current()
        script = [("read", {"file_path": str(index)}), ("write", {"file_path": str(index), "content": lines(300)})]
        heard = run_dsh(sandbox.env, project, script).heard()
    assert "(tests.md)" in heard and heard.count(NOTICE) == 1 and "past its cap" in heard


@pytest.fixture
def screen(sandbox):
    quick.needs("a display")
    if sys.platform != "linux" or missing_libraries("xcb"):
        pytest.skip("needs Qt on X11")
    with Screen(sandbox.env) as screen:
        yield screen


def test_a_new_start_takes_over_from_the_first_releases_tray(sandbox, screen):
    checkout = Checkout(sandbox).install_first_release()
    with sandbox.running("engramory-desktop", "--hidden", env=screen.env | checkout.env) as old:
        wait_for(lambda: screen.icon(old))
        checkout.install_current()
        refused = sandbox.run("engramory", "serve")  # That would take the tray away.
        assert refused.returncode == 1 and "restart" in refused.stderr and old.poll() is None
        with sandbox.running("engramory-desktop", env=screen.env, ready="Restarting") as new:
            assert old.wait(15) == 0
            wait_for(lambda: screen.main_window(new))


@pytest.mark.parametrize("install", [Checkout.install_first_release, Checkout.install_current])
def test_an_outdated_tray_offers_a_restart_in_place_of_its_window(sandbox, screen, install):
    checkout = install(Checkout(sandbox))
    with sandbox.running("engramory-desktop", "--hidden", env=screen.env | checkout.env) as old:
        icon = wait_for(lambda: screen.icon(old))
        write(checkout.install_current().folder / "engramory_desktop" / "added.py", "")
        try:
            for key in ("Escape", "Return"):  # Later, and then Restart now.
                screen.click(icon)
                box = wait_for(lambda: screen.find(old, lambda title, width, height: 200 < width < 800))
                time.sleep(0.5)  # Else Qt takes the next click for the second half of a double click.
                screen.press(box, key)
                wait_for(lambda box=box: box not in screen.windows(old))
            assert old.wait(15) == 0
            wait_for(sandbox.is_running)
            assert sandbox.call("hello") == {"protocol": 1, "version": __version__}
        finally:
            with contextlib.suppress(OSError):  # The restarted app is no child of this test.
                end_outdated_app(sandbox.socket, has_display=True)
            wait_for(lambda: not sandbox.is_running())
