import ast
import importlib.util
import runpy
import subprocess
import sys

import pytest

from tests.support.sandbox import ROOT, write

SCRIPT = ROOT / "packaging" / "bootstrap.py"


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_every_package_ships(monkeypatch):
    listed = []
    monkeypatch.setattr("setuptools.setup", lambda packages: listed.extend(packages))
    monkeypatch.chdir(ROOT)
    runpy.run_path("setup.py")
    found = {
        ".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "engramory_desktop").rglob("__init__.py")
    }
    assert set(listed) == found | {"engramory_desktop.resources"}


def test_the_bootstrap_script_parses_on_an_old_python():
    assert ast.parse(SCRIPT.read_text(), feature_version=(3, 6)).body


def test_an_old_python_finds_a_newer_one_or_says_how_to_get_it(bootstrap, sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(sandbox.root / "bin"))
    monkeypatch.setattr(bootstrap, "OLDEST", (3, 99))
    with pytest.raises(bootstrap.Failure, match=r"python\.org/downloads"):
        bootstrap.find_python()
    newer = write(sandbox.home / ".pyenv/versions/3.99.0/bin/python3", "#!/bin/sh\nexit 0\n")
    newer.chmod(0o755)
    assert bootstrap.find_python() == [str(newer)]


def test_without_the_right_to_install_it_says_what_is_missing(bootstrap, sandbox, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(sandbox.root / "bin"))
    monkeypatch.setattr(bootstrap, "PYTHON", sys.executable)
    bootstrap.install_system_packages()
    said = capsys.readouterr().err
    assert "will be skipped" in said
    assert "xvfb xdotool trayer" in said


@pytest.mark.parametrize(
    ("arguments", "installed"), [(["--quick"], ["dev"]), ([], ["dev", "hosts", "node hosts", "system packages"])]
)
@pytest.mark.skipif(sys.platform != "linux", reason="system packages are installed on Linux only")
def test_a_quick_run_installs_no_host_and_no_display(bootstrap, monkeypatch, arguments, installed):
    asked, commands = [], []
    monkeypatch.setattr(bootstrap, "make_environment", lambda: None)
    monkeypatch.setattr(bootstrap, "install", lambda extra: asked.append(extra) or True)
    monkeypatch.setattr(bootstrap, "install_node_hosts", lambda: asked.append("node hosts") or True)
    monkeypatch.setattr(bootstrap, "install_system_packages", lambda: asked.append("system packages"))
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command) or 0)
    assert (bootstrap.main(["test", *arguments]), asked) == (0, installed)
    assert {"pytest", "-n", *arguments} <= set(commands[-1])


@pytest.mark.parametrize(
    ("body", "status", "summary"),
    [
        ("run_claude({}, '.')", 0, "1 left out"),
        ("Screen({})", 0, "1 left out"),
        ("pytest.skip('for another reason')", 1, "1 skipped"),
    ],
)
def test_no_skips_works_in_a_quick_parallel_run(sandbox, body, status, summary):
    imports = "import pytest\nfrom tests.support.hosts import run_claude\nfrom tests.support.screen import Screen\n"
    write(sandbox.project / "test_one.py", f"{imports}def test_one():\n    {body}\n")
    plugins = ["-p", "xdist", "-p", "_hypothesis_pytestplugin", "-p", "tests.conftest"]
    env = sandbox.env | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", *plugins, "-n", "1", "--quick", "--no-skips"]
    done = subprocess.run(command, cwd=sandbox.project, env=env, capture_output=True, text=True)
    assert (done.returncode, summary in done.stdout) == (status, True), done.stdout + done.stderr
