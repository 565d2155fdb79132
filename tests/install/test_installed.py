"""The package as pip installs it, with its source deleted and the checkout out of reach."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.install.uses import (  # noqa: F401
    screen,
    test_the_hook_runs_as_wired,
    test_the_menu_entry_and_the_login_entry_start_the_tray,
    test_the_tools_run_as_wired,
    use_a_real_host,
)
from tests.support import quick
from tests.support.sandbox import ROOT, Sandbox

VERSIONED = f"/python3.{sys.version_info.minor}/"  # A path with this in it would break under a new Python.
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check")


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    quick.needs("a package build")
    box = Sandbox(tmp_path_factory.mktemp(request.param))
    source, venv = box.root / "source", box.root / "an env"

    def run(*command):
        done = subprocess.run(command, env=box.env, cwd=source, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stdout + done.stderr

    for folder in ("engramory_desktop", "resources"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "setup.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, source)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # Links and not a `.pth` file, which the hook would not read.
    (site,) = venv.glob("lib/*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "engramory" not in entry.name and entry.name != "__pycache__":
            (site / entry.name).symlink_to(entry)
    pip = venv / "bin/python", "-m", "pip"
    if request.param == "wheel":
        run(*pip, "wheel", *OFFLINE, "-w", box.root, source)
        run(*pip, "install", *OFFLINE, *box.root.glob("*.whl"))
    else:
        run("git", "init")
        run("git", "add", ".")
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "All")
        run(*pip, "install", *OFFLINE, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    return venv


@pytest.fixture(autouse=True)
def copy(installed, monkeypatch):
    monkeypatch.setattr("tests.support.sandbox.SCRIPTS", installed / "bin")
    return installed


def test_every_resource_ships(copy):
    def names(folder):
        return {file.relative_to(folder) for file in folder.rglob("*.*") if file.suffix not in (".pyc", ".ts")}

    assert names(next(copy.glob("lib/*/site-packages/engramory_desktop/resources"))) == names(ROOT / "resources")


def test_opencode_runs_the_installed_plugin(sandbox, copy):
    use_a_real_host(sandbox, "opencode", running=False)
    loader = (sandbox.home / ".config/opencode/plugins/engramory-desktop.js").read_text()
    assert copy.as_uri() in loader
    assert str(ROOT) not in loader
    assert VERSIONED not in loader


def test_dsh_runs_the_installed_bridge(sandbox, copy):
    use_a_real_host(sandbox, "dsh", running=False)
    patch = (sandbox.home / ".dsh/cordis.patch.yml").read_text()
    assert copy.as_uri() in patch
    assert str(ROOT) not in patch
    assert VERSIONED not in patch
