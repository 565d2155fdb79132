"""The `sync` commands, and what they say when git, the network or the repository fails."""

import contextlib
import http.server
import shutil
import socket
import threading

import pytest

from tests.support.machines import files_of
from tests.support.repositories import commit, git, make_repository
from tests.support.sandbox import make_store, note, wait_for, write


@pytest.fixture(autouse=True)
def store(laptop):
    return make_store(laptop.global_store)


def failure(machine, *arguments, **options):
    done = machine.command("sync", *arguments, **options)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


@contextlib.contextmanager
def server_that_wants_a_login():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_it_is_off_by_default(laptop):
    assert "Sync is off" in failure(laptop)
    assert laptop.sync_status()["enabled"] is False
    assert laptop.command("sync", "off").returncode == 0


@pytest.mark.parametrize("answer", ["", "no\n", "7\nwhat\n"])
def test_setup_lists_first_and_sends_nothing_without_a_yes(world, laptop, answer):
    done = laptop.command("sync", "setup", world.repository, stdin=answer)
    assert "~/.dsh/.engramory-memory  (2 files)" in done.stdout and "must be private" in done.stdout
    assert done.returncode == 1 and not world.repository.exists() and not laptop.sync_status()["enabled"]


@pytest.mark.parametrize(("options", "answer"), [((), "2\nyes\n"), (("--yes", "--leave-out", "shop-api"), "")])
def test_a_store_can_be_left_out_and_put_back(world, laptop, options, answer):
    make_store(laptop.check_out() / ".engramory-memory", ["client"])
    assert laptop.command("sync", "setup", world.repository, *options, stdin=answer).returncode == 0
    laptop.command("sync", "setup", world.repository, "--yes")
    assert "global/a.md" in world.files() and "client" not in world.everything_ever()
    laptop.command("sync", "setup", world.repository, "--yes", "--include", "shop-api")
    assert "client" in world.everything_ever()


def test_status_and_off(world, laptop, store):
    laptop.command("sync", "setup", world.repository, "--yes", "--machine", "Ana's <laptop>")
    status = laptop.sync_status()
    assert (status["enabled"], status["error"], status["machine"]) == (True, None, "Ana's laptop")
    assert status["lastSuccess"] and status["stores"][0]["state"] == "synced"
    before = world.files(), files_of(store)
    assert laptop.command("sync", "off").returncode == 0
    assert (world.files(), files_of(store)) == before and not list(laptop.app.glob("sync/*.git"))
    assert "Sync is off" in failure(laptop)


def test_it_works_while_the_app_runs(world, laptop, desk):
    laptop.set_up()
    with desk.running():
        assert desk.command("sync", "setup", world.repository, "--yes").returncode == 0
        wait_for(lambda: desk.call("hello"))
    assert [(change.cause, change.host) for change in desk.changes(desk.global_store)] == [("sync", "laptop")]


def test_no_git(world, laptop):
    assert "Install git" in failure(laptop, "setup", world.repository, "--yes", env={"PATH": str(laptop.root / "bin")})
    assert not laptop.sync_status()["enabled"]


def test_no_network(laptop):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        said = failure(laptop, "setup", f"http://me:hunter22@127.0.0.1:{unused.getsockname()[1]}/m.git", "--yes")
    assert "cannot be reached. Check the network" in said and "hunter22" not in said


def test_a_refused_login_asks_nothing(laptop):
    asker = write(laptop.root / "bin" / "ask", f"#!/bin/sh\ntouch {laptop.root}/asked\n")
    asker.chmod(0o755)
    write(laptop.home / ".gitconfig", f"[core]\naskPass = {asker}\n")
    with server_that_wants_a_login() as address:
        asking = {"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker)}
        assert "refused the login" in failure(laptop, "setup", f"http://{address}/m.git", "--yes", env=asking)
    assert not (laptop.root / "asked").exists()


@pytest.mark.parametrize(
    ("said", "told"),
    [("Permission denied (publickey).", "refused the login"), ("Host key verification failed.", "does not trust")],
)
def test_ssh_is_run_without_prompts(laptop, said, told):
    script = f'#!/bin/sh\necho "$@" > {laptop.root}/ssh-arguments\necho "{said}" >&2\nexit 255\n'
    write(laptop.root / "bin" / "ssh", script).chmod(0o755)
    assert told in failure(laptop, "setup", "git@example.invalid:me/memory.git", "--yes")
    assert "BatchMode=yes" in (laptop.root / "ssh-arguments").read_text()


def test_a_rejected_push_loses_nothing(world, laptop, store):
    laptop.set_up()
    hook = write(world.repository / "hooks" / "pre-receive", "#!/bin/sh\necho 'protected branch' >&2\nexit 1\n")
    hook.chmod(0o755)
    write(store / "b.md", note("b"))
    world.commit_by_hand({"global/c.md": note("c")})
    assert "rejected the push" in failure(laptop) and "protected branch" in laptop.sync_status()["error"]
    assert "c.md" in files_of(store)
    hook.unlink()
    assert laptop.sync().sent == 1 and laptop.sync_status()["error"] is None


def test_a_repository_that_is_away(world, laptop):
    laptop.set_up()
    shutil.rmtree(world.repository)
    assert "There is no repository" in failure(laptop) and not world.repository.exists()


def test_a_repository_that_holds_something_else_leaves_the_setup_as_it_was(world, laptop):
    laptop.set_up()
    code = make_repository(world.root / "code")
    write(code / "main.py", "pass"), git(code, "add", "."), git(code, "commit", "-m", "Code")
    git(world.root, "clone", "--bare", code, "code.git")
    assert "holds something else" in failure(laptop, "setup", world.root / "code.git", "--yes")
    assert "is a checkout" in failure(laptop, "setup", code, "--yes")
    assert laptop.sync().target == str(world.repository) and len(list(laptop.app.glob("sync/*.git*"))) == 1


def test_a_new_repository_with_a_readme_on_another_branch_is_used(world, laptop):
    started = make_repository(world.root / "started")
    git(started, "branch", "-m", "trunk"), git(world.root, "clone", "--bare", started, world.repository)
    laptop.set_up()
    assert "global/a.md" in world.files() and git(world.repository, "branch").split() == ["*", "trunk"]


def test_a_newer_format(world, laptop, store):
    laptop.set_up()
    world.commit_by_hand({"engramory-sync.json": '{"format": 2}', "global/a.md": None})
    assert "Upgrade Engramory" in failure(laptop) and "a.md" in files_of(store)


@pytest.mark.parametrize("target", ["", "ext::sh", "~/.dsh/.engramory-memory/backup", "~/.dsh/.engramory-memory/a.md"])
def test_targets_that_cannot_be(laptop, store, target):
    assert failure(laptop, "setup", target, "--yes")
    assert sorted(path.name for path in store.iterdir()) == ["MEMORY.md", "a.md"]


def test_the_users_hooks_and_line_endings_change_nothing(world, laptop, desk, store):
    for machine in (laptop, desk):
        for name in ("pre-commit", "pre-push", "pre-receive", "post-checkout", "reference-transaction"):
            write(machine.home / "hooks" / name, f"#!/bin/sh\ntouch {world.root}/hooked\nexit 1\n").chmod(0o755)
        write(machine.home / "attributes", "* text eol=crlf\n"), write(machine.home / "ignored", "*.md\n")
        settings = "hooksPath = ~/hooks\nautocrlf = true\nattributesFile = ~/attributes\nexcludesFile = ~/ignored\n"
        write(
            machine.home / ".gitconfig", f"[core]\n{settings}[commit]\ngpgSign = true\n[user]\nuseConfigOnly = true\n"
        )
    write(store / "windows.md", "\ufeffone\r\ntwo\nthree")
    laptop.set_up(), desk.set_up()
    assert files_of(desk.global_store) == files_of(store) and not (world.root / "hooked").exists()


@pytest.mark.parametrize("damage", ["clone", "objects", "emptied objects", "state"])
def test_it_recovers_from_damage_to_its_own_files(world, laptop, store, damage):
    laptop.set_up()
    (clone,) = laptop.app.glob("sync/*.git")
    if damage == "state":
        for path in laptop.app.glob("sync/state.db*"):
            write(path, "garbage" * 1000)
    elif damage == "emptied objects":  # As a power cut leaves them.
        for path in clone.glob("objects/??/*"):
            path.unlink(), write(path, "")
    else:
        shutil.rmtree(clone if damage == "clone" else clone / "objects")
    write(store / "b.md", note("b"))
    assert "Traceback" not in laptop.command("sync").stderr
    assert laptop.command("sync").returncode == 0 and "global/b.md" in world.files()


def test_a_store_that_fails_does_not_stop_the_others(world, laptop, desk):
    make_store(laptop.check_out() / ".engramory-memory", ["top"])
    laptop.set_up()
    write(desk.home / ".dsh", "a file where the folder should be")
    assert "could not be synced" in failure(desk, "setup", world.repository, "--yes")
    assert list(desk.kept.rglob("top.md"))


def test_a_repository_with_other_object_ids_is_refused(world, laptop):
    git(world.root, "init", "--object-format=sha256", "started"), commit(world.root / "started")
    git(world.root, "clone", "--bare", "started", world.repository)
    assert "SHA-256" in failure(laptop, "setup", world.repository, "--yes")
