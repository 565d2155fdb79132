import stat
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from engramory_desktop.files.writing import update_file
from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from engramory_desktop.settings.folders import app_folders
from tests.support.sandbox import write


@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_saving_keeps_all_that_the_user_wrote(sandbox, service, bom, ending):
    text = "# mine\nmaxLines = 90 # small on purpose\nfuture = 1\n\n[history]\ndays = 7\n"
    write(sandbox.settings, bom + text.replace("\n", ending)).chmod(0o640)
    service.settings_file.update({"companion": True, "maxLines": 200})
    saved = sandbox.settings.read_bytes().decode()
    assert tomllib.loads(saved.removeprefix(bom)) == {"future": 1, "companion": True, "history": {"days": 7}}
    assert saved.startswith(f"{bom}# mine{ending}# small on purpose{ending}")
    assert saved.count("\n") == saved.count(ending)
    assert stat.S_IMODE(sandbox.settings.stat().st_mode) == 0o640


def test_a_list_keeps_its_spelling_and_comments(sandbox, service):
    write(sandbox.settings, 'stores = [\n  "~/a", # first\n  "~/b",\n]\n')
    for path, present in (("a", True), ("b", False), ("c", True)):
        service.settings_file.set_member("stores", str(sandbox.home / path), present)
    assert tomllib.loads(sandbox.settings.read_text())["stores"] == ["~/a", str(sandbox.home / "c")]
    assert "# first" in sandbox.settings.read_text()


def test_a_linked_file_stays_a_link(sandbox, service):
    sandbox.app.mkdir()
    sandbox.settings.symlink_to(write(sandbox.home / "dotfiles.toml", ""))
    service.settings_file.update({"companion": True})
    assert sandbox.settings.is_symlink()
    assert (sandbox.home / "dotfiles.toml").read_text() == "companion = true\n"


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (b"companion = true\nmaxLines = ", "line 2"),
        ("a = 1".encode("utf-16"), "UTF-8"),
        (b"a = " + b"[" * 5000, "recursion"),
        (b"#" * 2**21, "larger than 1 MiB"),
    ],
    ids=["syntax", "encoding", "nesting", "size"],
)
def test_a_broken_file_is_never_overwritten_and_the_last_good_settings_outlast_a_restart(
    sandbox, service, broken, cause
):
    sandbox.configure(companion=True, audience="social")
    assert service.settings_file.current().social
    write(sandbox.settings, broken)
    restarted = Service(sandbox.env).settings_file
    assert restarted.current().social
    assert cause in str(restarted.current().complaints[0])
    with pytest.raises(UserError, match=cause):
        restarted.update({"companion": False})
    assert sandbox.settings.read_bytes() == broken


def test_an_edit_made_during_a_write_is_built_upon(sandbox):
    path = write(sandbox.root / "file", "old ")

    def change(data):
        if data == b"old ":
            write(path, "theirs ")
        return data + b"ours"

    update_file(str(path), change, str(sandbox.app))
    assert path.read_text() == "theirs ours"
    assert not list(sandbox.root.glob(".*.tmp"))


def test_writers_side_by_side_lose_nothing(sandbox, service):
    paths = [str(sandbox.home / str(number)) for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: Service(sandbox.env).settings_file.set_member("stores", path, True), paths))
    assert set(service.settings_file.current().stores) == set(paths)


def test_folders(sandbox):
    assert all(path.startswith(str(sandbox.home)) for path in app_folders({})[:3])
    assert app_folders({**sandbox.env, "ENGRAMORY_SOCKET": "/x.sock"}).socket == "/x.sock"
    assert len(app_folders({"ENGRAMORY_HOME": "/" + "deep/" * 30}).socket) < 100
