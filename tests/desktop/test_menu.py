import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from engramory_desktop.desktop import entries, menu
from tests.support.sandbox import ROOT, tree, write


def test_the_linux_entry_names_the_icon_that_comes_with_it(sandbox):
    entry = menu.MenuFile(str(sandbox.home), ["/an app"])
    entry.set_on(True)
    assert {'Exec="/an app"', f"Icon={Path(entry.icon).stem}"} <= {*Path(entry.path).read_text().splitlines()}
    assert Path(entry.icon).read_bytes() == (ROOT / "resources/icons/app.svg").read_bytes()
    entry.set_on(False)
    assert tree(sandbox.home) == {}


def test_the_macos_stub_starts_the_app(sandbox):
    stub = menu.AppStub(str(sandbox.home / "It's.app"), entries.app_command(sandbox.env))
    stub.set_on(True)
    contents = Path(stub.path) / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert (contents / "Resources" / info["CFBundleIconFile"]).read_bytes().startswith(b"icns")
    said = subprocess.check_output([contents / "MacOS" / info["CFBundleExecutable"], "--version"], env={})
    assert said.startswith(b"engramory-desktop ")
    stub.set_on(False)
    assert not contents.parent.exists()


def test_the_macos_stub_leaves_a_real_app_alone(sandbox):
    info = write(sandbox.home / "A.app/Contents/Info.plist", "real")
    stub = menu.AppStub(str(sandbox.home / "A.app"), ["/app"])
    with pytest.raises(FileExistsError):
        stub.set_on(True)
    stub.set_on(False)
    assert tree(sandbox.home) == {info: b"real"}


def test_the_windows_shortcut_is_asked_of_powershell_and_its_failure_is_reported(sandbox):
    stand_in = sandbox.root / "System32/WindowsPowerShell/v1.0/powershell.exe"
    write(stand_in, '#!/bin/sh\necho "$LINK_TARGET|$LINK_ARGUMENTS" > "$LINK_PATH"\n').chmod(0o755)
    shortcut = menu.Shortcut(["it's $here", "-m", "a b"], {"SYSTEMROOT": str(sandbox.root)})
    shortcut.set_on(True)
    assert Path(shortcut.path).read_text() == 'it\'s $here|-m "a b"\n'
    shortcut.set_on(False)
    write(stand_in, "#!/bin/sh\nexit 3\n")
    with pytest.raises(OSError, match="status 3"):
        shortcut.set_on(True)
    assert not shortcut.is_on()


@pytest.mark.parametrize(
    ("bundled", "app", "tools"),
    [(False, "pythonw.exe", "pythonw.exe"), (True, "engramory-desktop.exe", "engramoryw.exe")],
)
def test_on_windows_what_starts_without_a_shell_has_no_console(sandbox, service, monkeypatch, bundled, app, tools):
    installation = service.connections.installation()._replace(is_bundle=bundled)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "_MEIPASS", "inside" if bundled else None, raising=False)
        programs = entries.app_command(sandbox.env)[0], installation.tools_arguments("codex")[0]
    assert [*map(os.path.basename, programs)] == [app, tools]
